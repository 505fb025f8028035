# The real packages that the tests of `webtools debug` run: Node's browser clients, browser-use, and an earlier Playwright.

install_agents() {
  local folder=$root/.tools/agents wanted=3
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && return
  command -v npm >/dev/null || apt_install nodejs npm
  echo "Installing browser agents" >&2
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder" \
    puppeteer-core@~24.43.0 @browserbasehq/stagehand@~3.7.0 playwright-core@~1.66.0 openai@~6.49.0
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$folder/earlier" @playwright/test@~1.57.0
  "$bin/uv" venv -q --python "$bin/python" "$folder/python"
  "$bin/uv" pip install -q --compile-bytecode --python "$folder/python" 'browser-use~=0.13.14' 'playwright~=1.57.0'
  echo "$wanted" >"$folder/installed"
}

install_agents
