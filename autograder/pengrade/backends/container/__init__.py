"""Grade in one Docker or Podman container. Nothing is mounted: all crosses its standard streams."""

from pengrade.backends.container.host import ContainerGrader

__all__ = ["ContainerGrader"]
