#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace hrtfup {

using Json = nlohmann::json;

/// Never fails on text that is not UTF-8, such as a file's name.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The parser is compiled anew for each type of input, so all text comes through here. Unless it is
/// `strict`, what is no JSON gives a discarded value.
inline Json parse_json(std::string_view json, bool strict = true) {
  return Json::parse(json, nullptr, strict);
}

/// Whether brackets nest at most 32 deep. Copying and printing a `Json` recurse, so text from a
/// file must pass this before it is parsed.
inline bool is_shallow_json(std::string_view json) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size() && depth <= 32; ++at) {
    const char c = json[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return depth <= 32;
}

/// Whether every number in it could be read as a 64-bit integer. The JSON library casts without
/// checking, which is undefined for any other.
inline bool fits_integers(const Json& json) {
  if (json.is_structured()) return std::all_of(json.begin(), json.end(), fits_integers);
  return !json.is_number_float() || std::abs(json.get<double>()) < 0x1p63;
}

}  // namespace hrtfup
