//! Graphs as drawing programs write them. Those of NumPy, SciPy and networkx are written by the Python tests.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use difflab_readers::{Error, Files, Request};
use difflab_topology::Network;

const YED: &str = r#"<graphml xmlns:y="http://www.yworks.com/xml/graphml"><key for="node" id="d" yfiles.type="nodegraphics"/>
<graph edgedefault="directed">
<node id="n0"><data key="d"><y:ShapeNode><y:Geometry x="1" y="2"/><y:NodeLabel>roof<y:Model/></y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="d"><y:ShapeNode><y:Geometry x="3" y="4"/><y:NodeLabel>hall</y:NodeLabel></y:ShapeNode></data></node>
<edge source="n0" target="n1"><data key="e"><y:PolyLineEdge><y:Arrows source="none" target="none"/></y:PolyLineEdge></data></edge>
</graph></graphml>"#;

const IGRAPH: &str = r#"<graphml><key id="v_name" for="node" attr.name="name"/>
<key id="v_x" for="node" attr.name="x"/><key id="v_y" for="node" attr.name="y"/><graph edgedefault="undirected">
<node id="n0"><data key="v_name">roof</data><data key="v_x">1</data><data key="v_y">2</data></node>
<node id="n1"><data key="v_name">hall</data><data key="v_x">3</data><data key="v_y">4</data></node>
<edge source="n0" target="n1"/></graph></graphml>"#;

const GEPHI: &str = r#"<graphml><key id="label" for="node" attr.name="label"/>
<key id="x" for="node" attr.name="x"/><key id="y" for="node" attr.name="y"/><graph edgedefault="undirected">
<node id="0"><data key="label">roof</data><data key="x">1.0</data><data key="y">2.0</data></node>
<node id="1"><data key="label">hall</data><data key="x">3.0</data><data key="y">4.0</data></node>
<edge id="0" source="0" target="1"/></graph></graphml>"#;

const GML: &str = r#"Creator "a drawing program"
graph [
  node [ id 0 label "roof" graphics [ x 1.0 y 2.0 ] ]
  node [ id 1 label "hall" graphics [ x 3.0 y 4.0 ] ]
  edge [ source 0 target 1 ]
]"#;

const MATRIX_MARKET: &str = "%%MatrixMarket matrix coordinate pattern symmetric\n% a line\n3 3 2\n2 1\n3 2\n";

fn holding(text: &str) -> Files {
    Files::new("".into(), [("f".into(), text.as_bytes().into())].into())
}

fn read(text: &str) -> Result<Network, Error> {
    holding(text).open("f").edges()
}

#[test]
fn names_and_positions_are_found_where_each_program_puts_them() {
    for text in [YED, IGRAPH, GEPHI, GML] {
        let network = read(text).unwrap();
        assert!(network.labels == ["roof", "hall"] && network.graph.links() == 1, "{text}");
        assert_eq!(network.positions, Some(vec![[1.0, 2.0], [3.0, 4.0]]), "{text}");
    }
    assert!(read(MATRIX_MARKET).unwrap().graph.edges().eq([(0, 1), (1, 2)]));
}

#[test]
fn other_files_may_name_a_node_by_its_id_too() {
    let network = read(IGRAPH).unwrap();
    for values in ["node,v\nhall,2\nroof,1\n", "node,v\nn1,2\nn0,1\n"] {
        assert_eq!(holding(values).open("f").vector(Some(&network)).unwrap(), [1.0, 2.0]);
    }
}

#[test]
fn a_one_way_edge_needs_symmetrize() {
    for text in [
        YED.replace("target=\"none\"", "target=\"standard\""),
        IGRAPH.replace("undirected", "directed"),
        GML.replace("graph [", "graph [ directed 1"),
        MATRIX_MARKET.replace("symmetric", "general"),
    ] {
        assert!(read(&text).unwrap_err().cause.contains("`symmetrize: true`"), "{text}");
        assert!(holding(&text).open(Request { symmetrize: true, .."f".into() }).edges().is_ok());
    }
}

#[test]
fn a_format_that_is_not_read_is_refused_by_its_name() {
    for (start, name) in [
        (
            &b"# Created by Octave\n# name: U\n# type: matrix\n# rows: 1\n# columns: 2\n 1 2\n"[..],
            "Octave's text format",
        ),
        (b"MATLAB 7.3 MAT-file, Platform", "version 7.3"),
        (b"\x89HDF\r\n\x1a\n\0\0", "HDF5"),
        (b"\x80\x04\x95\x10", "pickle"),
        (b"% bip unweighted\n1 1\n", "bipartite"),
        (b"*Vertices 2\n1 \"a\"\n", "Pajek"),
    ] {
        let error = Files::new("".into(), [("f".into(), start.into())].into()).open("f").edges().unwrap_err();
        assert!(error.cause.contains(name) && error.cause.contains('`'), "{error}");
    }
}

#[test]
fn damaged_graphs_give_a_network_or_an_error() {
    let (random, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(1), 0);
    let scraps = ["[", "]", "\"", "<", ">", "0", "-1", "1e99", "99999999999", "\n", "&", "é", ""];
    for text in [YED, IGRAPH, GML, MATRIX_MARKET].into_iter().cycle().take(8000) {
        let mut pieces: Vec<&str> = text.split_inclusive([' ', '\n', '"']).collect();
        for _ in 0..random.random_range(1..3) {
            let at = random.random_range(0..pieces.len());
            pieces[at] = scraps[random.random_range(0..scraps.len())];
        }
        accepted += usize::from(read(&pieces.concat()).is_ok());
    }
    assert!((200..6000).contains(&accepted), "{accepted} were accepted, so the damage tests little");
}
