from tests.support.benches import bench  # noqa: F401
from tests.support.outside import link_server, plants  # noqa: F401
