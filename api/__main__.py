from eventive.cli import main

main()
