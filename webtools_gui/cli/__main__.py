from webtools_gui.cli import main

main()
