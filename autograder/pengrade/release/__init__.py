"""From a master notebook to a release: `pack` lists the steps, and `commands` writes it out."""
