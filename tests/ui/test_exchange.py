def test_the_file_menus_export_and_import_a_baked_scene(window):
    window("exchange")
