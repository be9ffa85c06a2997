from lowlevel.cli.main import main

main()
