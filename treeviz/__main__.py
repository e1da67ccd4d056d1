from treeviz.cli.main import main

main()
