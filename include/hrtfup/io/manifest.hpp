#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <hrtfup/io/direction_list.hpp>

namespace hrtfup {

/// A recording, or a ready impulse response, and where the loudspeaker stood.
struct ListedTake {
  Path file;
  Direction direction;
};

using Manifest = std::vector<ListedTake>;

namespace detail {

/// Keyboards type é as one character, and macOS may name a file with e and an accent. This is the
/// spelling that `folder` holds, for the usual accents of Latin letters.
inline Path as_spelt_in(const Path& folder, const std::string& name) {
  struct Accent {
    const char* mark;
    std::string_view plain;
    std::string_view accented;  ///< Two bytes each.
  };
  static constexpr std::array<Accent, 8> accents{{
      {"\u0300", "aeiouAEIOU", "àèìòùÀÈÌÒÙ"},
      {"\u0301", "aceinosuyzACEINOSUYZ", "áćéíńóśúýźÁĆÉÍŃÓŚÚÝŹ"},
      {"\u0302", "aeiouAEIOU", "âêîôûÂÊÎÔÛ"},
      {"\u0303", "anoANO", "ãñõÃÑÕ"},
      {"\u0308", "aeiouyAEIOUY", "äëïöüÿÄËÏÖÜŸ"},
      {"\u030A", "auAU", "åůÅŮ"},
      {"\u030C", "cdenrstzCDENRSTZ", "čďěňřšťžČĎĚŇŘŠŤŽ"},
      {"\u0327", "csCS", "çşÇŞ"},
  }};
  std::error_code ignored;
  if (exists(folder / name, ignored)) return folder / name;
  std::string joined = name;
  std::string apart = name;
  for (const auto& [mark, plain, accented] : accents) {
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const std::string one(accented.substr(2 * i, 2));
      const std::string two = plain[i] + std::string(mark);
      csv::replace_all(joined, two, one);
      csv::replace_all(apart, one, two);
    }
  }
  if (exists(folder / joined, ignored)) return folder / joined;
  return folder / (exists(folder / apart, ignored) ? apart : name);
}

}  // namespace detail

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
    manifest.push_back({detail::as_spelt_in(folder, name), directions[row]});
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
