# What exported scripts are run with: Playwright's test runner and tsc, which also checks browser/js/, and the .NET SDK.

install_typescript_runner() {
  local folder=$root/.tools/typescript version
  # The same Playwright as the Python one, so that both drive the same browser.
  version=$("$bin/python" -m playwright --version | cut -d' ' -f2)
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$version" ] && return
  command -v npm >/dev/null || apt_install nodejs npm
  echo "Installing Playwright's TypeScript runner" >&2
  mkdir -p "$folder"
  npm install --silent --no-audit --no-fund --prefix "$folder" \
    "@playwright/test@~${version%.*}.0" typescript@~5.9.0 @types/node@20
  echo "$version" >"$folder/installed"
}

install_dotnet_sdk() {
  local folder=$root/.tools/dotnet conda
  [ -f "$folder/installed" ] && return
  [ -n "$(dotnet --list-sdks 2>/dev/null)" ] && return
  if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "Installing the .NET SDK" >&2
    rm -rf "$folder"
    "$conda" create -q -y -p "$folder" --override-channels -c conda-forge dotnet-sdk >/dev/null
    touch "$folder/installed"
  elif ! apt_install dotnet-sdk-8.0; then
    echo "The C# tests will fail: they need the .NET SDK 8 or later, or micromamba to install it." >&2
  fi
}

install_typescript_runner
install_dotnet_sdk
