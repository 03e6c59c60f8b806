"""The files that qapx traffic reads: each format, as people save it, and what is refused."""

import bz2
import csv
import gzip
import math
import socket
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import DATA, error_of, needs_data, run, run_json

ROADS = DATA / "roads"

TNTP = """<NUMBER OF NODES> 4
<FIRST THRU NODE> 3
<NUMBER OF LINKS> 4
<END OF METADATA>
~ from to capacity length time
\t1\t2\t900\t1\t1\t;
\t2\t4\t900\t1\t1\t;
\t1\t3\t900\t1\t2.5\t;
\t3\t4\t900\t1\t3\t;
"""
NETWORK = """<network><nodes>
<node id="a" x="0" y="0"/><node id="b" x="100" y="0"/><node id="c" x="900" y="0"/>
</nodes><links capperiod="12:00:00">
<link id="ab" from="a" to="b" length="100" freespeed="10" capacity="12000"/>
<link id="bc" from="b" to="c" length="800" freespeed="20" capacity="12000" modes="bike, car"/>
<link id="ca" from="c" to="a" length="900" freespeed="30" capacity="12000"/>
<link id="rail" from="a" to="c" length="1" freespeed="50" capacity="12000" modes="pt"/>
</links></network>
"""

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def table_of(*args, option="-o"):
    run("traffic", *args, option, "out.csv")
    with open("out.csv", newline="") as file:
        return list(csv.DictReader(file))


def links_of(network):
    return table_of("route", "--network", network, "--agents=1", option="--links")


def test_tntp_keeps_routes_out_of_zones_and_carries_fractions():
    trips = "<END OF METADATA>\nOrigin 1\n 4 : 0.4; 2 : 1.4;\nOrigin 3\n4:0.8;\n"
    files = (
        "--network",
        save("n.tntp", TNTP.replace("\n", "\r\n")),
        "--trips",
        save("t.tntp", trips),
    )
    assert [row["cost"] for row in table_of("route", *files)] == ["5.5", "1", "3"]
    assert [row["travel_time"] for row in table_of("simulate", *files)] == ["60", "60", "180"]


@pytest.mark.parametrize(
    "content",
    [
        "from,to,time\nZürich,b c,1.5\nb c,d,2",
        '\ufeffRoads\r\n\r\n"From";"To";"Free flow time"\r\nZürich;b c;1,5\r\n;;\r\nb c;d;2\r\n',
        "TO\tFROM\tLength\tSpeed\nb c\tZürich\t15\t10\nd\tb c\t40\t20\n".encode("utf-16"),
        "source,target,length,speed_kmh\nZürich,b c,15,36\nb c,d,20,36\n",
    ],
    ids=["plain", "spreadsheet", "utf-16", "km/h"],
)
def test_tables_are_read_as_people_save_them(content):
    trips = save("od.csv", "origin;destination;trips\nZürich;d;2,5\n")
    result = run_json("traffic", "route", "--network", save("n.csv", content), "--trips", trips)
    assert result["total_cost"] == 2.5 * 3.5


def test_a_table_keeps_row_numbers_and_names_what_it_does_not_read():
    network = save("n.csv", "from,to,minutes,cost,two_way,cap\na,b,1,7,yes,9\nb,c,1e11,7,no,9\n")
    assert [(x["link"], x["free_flow_time"]) for x in links_of(network)][:2] == [
        ("1", "1"),
        ("1r", "1"),
    ]
    warnings = run("traffic", "route", "--network", network).stderr
    assert "n.csv:1: these columns are not read: 'cost', 'cap'" in warnings
    assert "the link '2' takes 1e+11" in warnings


def test_flags_say_what_a_table_does_not():
    links = "from_node_id,to_node_id,directed,metres,free_speed\n1,2,1,600,\n2,3,1,300,36\n"
    nodes = save("p.csv", "node_id,area\n1,west\n2,\n3,east\n")
    trips = save("t.csv", "o_zone_id,d_zone_id,at\nwest,east,7.30\n")
    (trip,) = table_of(
        *("simulate", "--network", save("n.csv", links), "--nodes", nodes, "--trips", trips),
        *("--link-column=length=metres", "--speed-unit=km/h", "--default-speed=72"),
        *("--node-column=zone=area", "--trip-column=departure=at", "--departure-unit=h.mm"),
    )
    assert (trip["departure"], trip["arrival"]) == ("27000", "27060")


def test_a_link_without_capacity_is_closed():
    network = save("n.csv", "from,to,time,capacity\na,b,1,0\na,b,5,900\n")
    files = "--network", network, "--trips", save("t.csv", "from,to\na,b\n")
    assert run_json("traffic", "route", *files)["total_cost"] == 5
    assert run_json("traffic", "simulate", *files)["mean_travel_time"] == 5


def test_a_matsim_round_trip_is_driven():
    plans = """<population><person id="p"><plan><activity link="ab" end_time="0"/>
      <leg mode="car"><route type="links">ab bc ca ab</route></leg><activity link="ab"/>
    </plan></person></population>"""
    files = "--network", save("n.xml", NETWORK), "--trips", save("p.xml", plans)
    assert run_json("traffic", "simulate", *files)["last_arrival"] == 80


def test_matsim_plans_chain_their_legs():
    plans = """<population><person id="p">
      <plan selected="no"><activity link="ab" end_time="01:00:00"/><leg mode="car"/>
        <activity link="bc"/></plan>
      <plan selected="yes"><activity link="ca" end_time="00:10:00"/><leg mode="car"/>
        <activity link="bc" max_dur="00:01:00"/><leg mode="walk" trav_time="00:00:30"/>
        <activity x="880" y="7" end_time="00:00:01"/><leg mode="car"/>
        <activity x="120" y="0"/></plan>
    </person></population>"""
    network = save("n.xml.gz", gzip.compress(NETWORK.encode()))
    trips = table_of("simulate", "--network", network, "--trips", save("p.xml", plans))
    assert [(t["departure"], t["arrival"]) for t in trips] == [("600", "650"), ("740", "780")]
    assert [(x["link"], x["capacity"]) for x in links_of(network)] == [
        (k, "1000") for k in ("ab", "bc", "ca")
    ]


def test_xml_fetches_nothing():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        assert len(links_of(save("a.xml", f'<!DOCTYPE network SYSTEM "{url}">{NETWORK}'))) == 3
        entity = save("b.xml", f'<!DOCTYPE network [<!ENTITY e SYSTEM "{url}">]>{NETWORK}')
        assert "b.xml:1: entities are not read" in error_of("traffic", "route", "--network", entity)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def osm(ways):
    """Nodes 1 to 5 lie on the equator, a thousandth of a degree apart."""
    nodes = "".join(f'<node id="{n}" lat="0" lon="{n / 1000}"/>' for n in range(1, 6))
    for number, (refs, tags) in enumerate(ways, 1):
        nodes += f'<way id="{number}">' + "".join(f'<nd ref="{ref}"/>' for ref in refs)
        nodes += "".join(f'<tag k="{k}" v="{v}"/>' for k, v in tags.items()) + "</way>\n"
    return save("map.osm", f'<osm version="0.6">{nodes}</osm>')


def test_openstreetmap_tags_and_clipped_ways():
    road = {"highway": "residential"}
    ways = [
        ([1, 2, 3], {**road, "oneway": "-1", "maxspeed": "25 mph"}),
        ([3, 4, 99, 5], road),
        ([4, 5], {"highway": "motorway", "maxspeed": "none"}),
        ([1, 5], {"highway": "footway"}),
        ([1, 5], {**road, "access": "private"}),
    ]
    links = links_of(osm(ways))
    assert [(x["from"], x["to"]) for x in links] == [("3", "1"), ("3", "4"), ("4", "3"), ("4", "5")]
    assert [float(x["length"]) for x in links] == pytest.approx(
        [222.4, 111.2, 111.2, 111.2], rel=1e-3
    )
    speeds = [3.6 * float(x["length"]) / float(x["free_flow_time"]) for x in links]
    assert speeds == pytest.approx([40.2336, 30, 30, 110])


@needs_data
def test_real_extracts():
    path = ROADS / "osm" / "West-Oakland.osm.bz2"
    root = ElementTree.fromstring(bz2.decompress(path.read_bytes()))
    places = {n.get("id"): (float(n.get("lat")), float(n.get("lon"))) for n in root.iter("node")}
    lengths = {}
    for link in links_of(path):
        way, piece = link["link"].rstrip("r").split("_")
        lengths.setdefault(way, {})[piece] = float(link["length"])
    assert len(lengths) > 10
    for way, pieces in lengths.items():
        points = [places[nd.get("ref")] for nd in root.find(f"way[@id='{way}']").iter("nd")]
        flat = [(lat, lon * math.cos(math.radians(points[0][0]))) for lat, lon in points]
        assert sum(pieces.values()) == pytest.approx(
            111_200 * sum(map(math.dist, flat, flat[1:])), rel=2e-3
        )

    helsinki = ROADS / "osm" / "Helsinki.osm.pbf"
    assert run_json("traffic", "simulate", "--network", helsinki, "--agents=500")["arrived"] == 500
    cut = save("cut.osm.pbf", helsinki.read_bytes()[:300000])
    assert "cut.osm.pbf: cannot read it" in error_of("traffic", "route", "--network", cut)


@needs_data
@pytest.mark.parametrize(
    "network, nodes",
    [
        ("Anaheim/Anaheim_net.tntp", "Anaheim/anaheim_nodes.geojson"),
        ("SiouxFalls/SiouxFalls_net.tntp", "SiouxFalls/SiouxFalls_node.tntp"),
    ],
)
def test_a_real_network_scales(network, nodes):
    files = "--network", ROADS / network, "--nodes", ROADS / nodes
    result = run_json("traffic", "route", *files, "--scale-to=1536", "--agents=300")
    assert (result["nodes"], result["unroutable"]) == (1536, 0)


BAD_FILES = [
    ("n.tntp", TNTP.replace("2.5", "-2.5"), ":8: the free-flow time is -2.5"),
    ("n.tntp", TNTP.rsplit("\t3", 2)[0], "the file ends after 3 of its 4 links"),
    ("n.tntp", TNTP.replace("S> 4", "S> 4e9", 1), "beyond the limit of 20000000"),
    ("n.csv", "from,to,time\na,b,1\nb,c,soon\n", ":3: "),
    ("n.csv", "from,to,length\na,b,1\n", ":2: a link needs a 'time'"),
    ("n.csv", "a,b,1\n", ":1: no header with the columns 'from' and 'to'"),
    ("n.xml", NETWORK.replace('to="c"', 'to="z"'), ":5: the network has no node 'z'"),
    ("n.xml", NETWORK[:200], ":4: this is not well-formed XML"),
    ("n.osm", '<osm version="0.6">\n<node', ":2: this is not OpenStreetMap XML"),
]


@pytest.mark.parametrize("case", range(len(BAD_FILES)))
def test_a_bad_file_gets_one_message(case):
    name, content, cause = BAD_FILES[case]
    ranks = 3 if case % 4 == 0 else None
    message = error_of("traffic", "route", "--network", save(name, content), ranks=ranks)
    assert name in message and cause in message
