# The Python manual: a real site, for the rules' tests and the benchmarks.
[ -f /usr/share/doc/python3.11/html/index.html ] || apt_install python3.11-doc
