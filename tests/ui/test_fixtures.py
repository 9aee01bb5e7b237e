import shutil


def test_the_add_menu_and_an_airport_that_plays_back(window, samples, tmp_path):
    shutil.copy(samples / "apt" / "OMDB.dat", tmp_path)  # a sandboxed Blender sees little else
    window("fixtures")
