# Agents that reach their browser through another process: Selenium and an MCP server. And a client of one page.

install_other_agents() {
  local folder=$root/.tools/other-agents wanted=2
  command -v chromedriver >/dev/null || apt_install chromium-driver
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && return
  command -v npm >/dev/null || apt_install nodejs npm
  echo "Installing Selenium and Playwright MCP" >&2
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    @playwright/mcp@~0.0.86 chrome-remote-interface@~0.34.0
  "$bin/uv" venv -q --python "$bin/python" "$folder/python"
  "$bin/uv" pip install -q --compile-bytecode --python "$folder/python" 'selenium~=4.51'
  echo "$wanted" >"$folder/installed"
}

install_other_agents
