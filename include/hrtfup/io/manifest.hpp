#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <hrtfup/io/direction_list.hpp>

namespace hrtfup {

/// A recording, or a ready impulse response, and where the loudspeaker stood.
struct ListedTake {
  Path file;
  Direction direction;
};

using Manifest = std::vector<ListedTake>;

/// From a table with the columns file, azimuth and elevation. Relative paths start at `folder`.
inline Manifest parse_manifest(std::string_view content, const Path& folder) {
  const csv::Table table = csv::read_table(content, {"file", "azimuth", "elevation"});
  const Directions directions = parse_directions(content);
  require(directions.size() == table.rows.size(), "it holds more than one table; keep one");
  Manifest manifest;
  for (std::size_t row = 0; row < directions.size(); ++row) {
    std::string name = table.rows[row].cells.front();
    require(!name.empty(), "line ", table.rows[row].line,
            " names no file; fill that in, or remove the line");
    std::ranges::replace(name, '\\', '/');  // as Windows writes folders
    manifest.push_back({folder / name, directions[row]});
  }
  return manifest;
}

inline Manifest read_manifest(const Path& path) {
  return concerning(path.string(), [&] {
    const auto bytes = read_bytes(path, csv::max_file_bytes);
    return parse_manifest({reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                          path.parent_path());
  });
}

}  // namespace hrtfup
