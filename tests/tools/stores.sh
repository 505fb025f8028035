# The servers that the tests of the Redis and MongoDB stores start.

conda_install() {
  local name=$1 package=$2 installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "The tests need $name. Put it on PATH, or install micromamba so that it can be fetched." >&2
    return 1
  }
  echo "Installing $package" >&2
  "$installer" create -q -y -p "$root/.tools/$name" --override-channels -c conda-forge "$package" >/dev/null
}

has_server() {
  command -v "$1" >/dev/null || [ -x "$root/.tools/$1/bin/$1" ]
}

has_server redis-server || apt_install redis-server || conda_install redis-server redis-server
has_server mongod || conda_install mongod mongodb
