"""Grade on a Dask cluster: client.py hands out the jobs, and worker.py runs on each worker."""

from pengrade.backends.cluster.client import ClusterGrader

__all__ = ["ClusterGrader"]
