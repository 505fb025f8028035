from tests.support.benches import bench, finished_run, stall  # noqa: F401
from tests.support.stores import durable_store_url, store_servers  # noqa: F401
