# Chromium's headless shell, in which a test takes half the time. Without it, the tests use the whole browser.
if grep -qs '^ID=debian' /etc/os-release && ! command -v chromium-headless-shell >/dev/null; then
  apt_install chromium-headless-shell || true
fi
