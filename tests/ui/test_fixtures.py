def test_the_add_menu_and_an_airport_that_plays_back(window, samples):
    window("fixtures", AIRPORT=str(samples / "apt" / "OMDB.dat"))
