from plainhook._start import main

main()
