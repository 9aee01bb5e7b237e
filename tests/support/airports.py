"""A small airport on the equator, whose places are easy to work out."""

FIELD = """1 100 0 0 XTST Test Field
1302 iata_code TST
100 45 1 0 0.25 1 3 0 36 -0.01 10 100 60 3 8 1 0 18 0.01 10 0 0 3 0 0 2
21 -0.006 9.9995 2 0 3.5 PAPI
18 0 10.01 1 Beacon
19 0 10.009 1 Windsock
102 H1 0.003 10.006 45 20 20 2 0 0 0.25 1
110 2 0.25 0 Apron
111 0 10.001 102
111 0 10.002
111 0.001 10.002
113 0.001 10.001
111 0.0004 10.0014
111 0.0006 10.0014
113 0.0006 10.0016
120 Bend
112 0 10.005 0.001 10.006 1 101
115 0.002 10.005
120 Holding position
111 0.0049 10.001 4 103
115 0.0051 10.001"""


def write_airports(folder, *airports):
    path = folder / "apt.dat"
    path.write_text("\n".join(["I", "1100 Version", "", *airports, "99", ""]))
    return path
