// The roads for cars in an OpenStreetMap extract. A link runs from one junction to the next.
#include "qapx/io/traffic/detail/formats.hpp"

#ifdef QAPX_HAS_OSMIUM

#include <algorithm>
#include <array>
#include <unordered_map>

#include <osmium/geom/haversine.hpp>
#include <osmium/io/bzip2_compression.hpp>
#include <osmium/io/gzip_compression.hpp>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>

#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/osm_tags.hpp"

namespace qapx::io::detail {
namespace {

using OsmId = osmium::object_id_type;

struct Street : Carriageway {
  OsmId id;
  std::vector<OsmId> nodes = {};
};

struct Site {
  osmium::Location location;  ///< Not valid if the extract has cut it away.
  int uses = 0;
};

template <class Object, class Visit>
void for_each_object(const std::filesystem::path& path, Visit visit) {
  // The library would download a name that starts like a URL.
  osmium::io::Reader reader(std::filesystem::absolute(path).string(),
                            osmium::osm_entity_bits::from_item_type(Object::itemtype),
                            osmium::io::read_meta::no);
  while (const osmium::memory::Buffer buffer = reader.read()) {
    for (const Object& object : buffer.select<Object>()) visit(object);
  }
  reader.close();
}

class Extract {
 public:
  explicit Extract(const std::filesystem::path& path) : file_(path.string()) {
    for_each_object<osmium::Way>(path, [&](const osmium::Way& way) {
      const WayTags tags = [&](const std::string& key) -> std::string_view {
        return way.tags().get_value_by_key(key.c_str(), "");
      };
      const std::optional<Carriageway> road = carriageway_of(tags, doubts_);
      if (!road) return;
      Street& street = streets_.emplace_back(Street{*road, way.id()});
      for (const osmium::NodeRef& node : way.nodes()) {
        street.nodes.push_back(node.ref());
        ++sites_[node.ref()].uses;
      }
    });
    for_each_object<osmium::Node>(path, [&](const osmium::Node& node) {
      const auto site = sites_.find(node.id());
      if (site != sites_.end()) site->second.location = node.location();
    });
  }

  NamedNetwork network(const Caution& warn) {
    roads_.network.geographic = true;
    const auto clipped =
        std::ranges::count_if(streets_, [&](const Street& street) { return add(street); });
    if (clipped > 0) {
      warn(fmt::format("{}: {} ways lack some of their nodes; the rest of each is kept", file_,
                       clipped));
    }
    if (doubts_.barred > 0) {
      warn(fmt::format("{}: {} ways are reversible or closed to cars, and are left out", file_,
                       doubts_.barred));
    }
    if (doubts_.unread > 0) {
      warn(
          fmt::format("{}: {} ways have a tag that is not one number, such as {}, and get what is "
                      "usual for their kind of road",
                      file_, doubts_.unread, excerpt(doubts_.example)));
    }
    return std::move(roads_);
  }

 private:
  /// Returns whether the street is clipped.
  bool add(const Street& street) {
    const std::vector<OsmId>& nodes = street.nodes;
    const auto has = [&](std::size_t i) {
      return i < nodes.size() && sites_[nodes[i]].location.valid();
    };
    bool clipped = false;
    int pieces = 0;
    double length = 0;
    for (std::size_t i = 0, start = 0; i < nodes.size(); ++i) {
      if (!has(i)) {
        clipped = true;
        start = i + 1;
      }
      if (i <= start) continue;
      length += osmium::geom::haversine::distance(sites_[nodes[i - 1]].location,
                                                  sites_[nodes[i]].location);
      if (sites_[nodes[i]].uses == 1 && has(i + 1)) continue;
      add_piece(street, ++pieces, nodes[std::exchange(start, i)], nodes[i],
                std::exchange(length, 0));
    }
    return clipped;
  }

  void add_piece(const Street& street, int piece, OsmId from, OsmId to, double length) {
    const std::array ends{node_of(from), node_of(to)};
    for (const int side : {0, 1}) {
      const auto [kmh, lanes] = street.directions[side];
      if (kmh == 0) continue;
      // A file that was merged from two extracts has some ways twice.
      if (!roads_.links.add(fmt::format("{}_{}{}", street.id, piece, side == 0 ? "" : "r")).second)
        continue;
      traffic::Road road{ends[side], ends[1 - side], 3.6 * length / kmh,
                         lanes * street.lane_capacity, length};
      road.storage = storage_of(road, 1, lanes * length);
      Spot{file_}.add_link(roads_.network, road);
    }
  }

  traffic::Node node_of(OsmId id) {
    const traffic::Node node = Spot{file_}.add_node(roads_, std::to_string(id));
    const osmium::Location location = sites_[id].location;
    if (node == roads_.network.points.size())
      roads_.network.points.push_back({location.lon(), location.lat()});
    return node;
  }

  std::string file_;
  TagDoubts doubts_;
  std::vector<Street> streets_;
  std::unordered_map<OsmId, Site> sites_;
  NamedNetwork roads_;
};

}  // namespace

NamedNetwork read_osm(const std::filesystem::path& path, const Caution& warn) {
  std::optional<Extract> extract;
  try {
    extract.emplace(path);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const osmium::xml_error& error) {
    Spot{path.native(), error.line}.fail("this is not OpenStreetMap XML: {}", error.error_string);
  } catch (const std::exception& error) {
    throw InputError("{}: cannot read it: {}", path.string(), error.what());
  }
  return extract->network(warn);
}

}  // namespace qapx::io::detail

#else

qapx::io::NamedNetwork qapx::io::detail::read_osm(const std::filesystem::path& path,
                                                  const Caution&) {
  throw InputError(
      "{}: this qapx was built without libosmium; install it (on Debian, libosmium2-dev) and build "
      "again",
      path.string());
}

#endif
