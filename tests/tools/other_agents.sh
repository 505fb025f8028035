# Agents that reach their browser through another process or an extension. And a client of one page.

install_other_agents() {
  local folder=$root/.tools/other-agents wanted=3
  command -v chromedriver >/dev/null || apt_install chromium-driver
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && return
  command -v npm >/dev/null || apt_install nodejs npm
  echo "Installing Selenium, Playwright MCP, agent-browser and Stagehand 4" >&2
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    @playwright/mcp@~0.0.86 chrome-remote-interface@~0.34.0 agent-browser@~0.41.2 selenium-webdriver@~4.46.0
  "$bin/uv" venv -q --python "$bin/python" "$folder/python"
  "$bin/uv" pip install -q --compile-bytecode --python "$folder/python" 'selenium~=4.51' 'stagehand~=4.3'
  echo "$wanted" >"$folder/installed"
}

install_other_agents
