# What the tests of the wheel and the bundle need: a desktop, a hand on its keys, and PyInstaller's objdump.

for tool in Xvfb:xvfb openbox:openbox xdotool:xdotool objdump:binutils git:git \
  update-mime-database:shared-mime-info desktop-file-validate:desktop-file-utils; do
  command -v "${tool%:*}" >/dev/null || apt_install "${tool#*:}"
done
