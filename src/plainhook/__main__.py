from plainhook.cli.main import main

main()
