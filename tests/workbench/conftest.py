from tests.support.benches import bench, finished_run, stall  # noqa: F401
