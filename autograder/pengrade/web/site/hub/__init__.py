"""The site as a JupyterHub service. Only `settings` can be imported without pengrade[hub]."""
