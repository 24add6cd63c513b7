"""Grade in Docker or Podman containers. Nothing is mounted: all crosses their standard streams."""

from pengrade.backends.container.host import ContainerGrader, Containers

__all__ = ["ContainerGrader", "Containers"]
