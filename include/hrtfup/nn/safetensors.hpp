#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hrtfup/base/file.hpp>
#include <hrtfup/base/hash.hpp>
#include <hrtfup/base/json.hpp>
#include <hrtfup/base/matrix.hpp>
#include <hrtfup/core/shape.hpp>

namespace hrtfup {

/// Named arrays and text metadata, in the safetensors format. A checksum among the metadata
/// shows damage that leaves the structure intact.
class Safetensors {
  static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

 public:
  static constexpr std::uintmax_t max_file_bytes = std::uintmax_t{16} << 30U;
  static constexpr std::uint64_t max_header_bytes = 1U << 20U;

  std::map<std::string, std::string> metadata;

  template <class T>
  void put(const std::string& name, const Shape& shape, std::vector<T> values) {
    require(std::ssize(values) == shape.size(), name, ": ", values.size(), " values for ", shape);
    arrays_[name] = {type_name<T>(), shape, SharedBytes::of(std::move(values))};
  }

  /// The array's values, which must have this type and shape, and be finite.
  template <class T>
  [[nodiscard]] std::vector<T> get(const std::string& name, const Shape& expected) const {
    const Array& array = find(name);
    check(array.type == type_name<T>() && array.shape == expected, name, " is ", array.type,
          array.shape, ", not ", type_name<T>(), expected);
    std::vector<T> values(expected.size());
    std::memcpy(values.data(), array.data.bytes.data(), array.data.bytes.size());
    if constexpr (std::floating_point<T>) {
      const auto all = Eigen::Array<T, Eigen::Dynamic, 1>::Map(values.data(), expected.size());
      check((all * T{0}).sum() == 0, name, " holds values that are not finite");
    }
    return values;
  }

  [[nodiscard]] const Shape& shape(const std::string& name) const { return find(name).shape; }

  [[nodiscard]] Index value_count() const {
    Index count = 0;
    for (const auto& [name, array] : arrays_) count += array.shape.size();
    return count;
  }

  /// Calls `write` with each piece of the file's bytes, in order.
  template <class Write>
  void serialise(const Write& write) const {
    Json header;
    header["__metadata__"] = metadata;
    header["__metadata__"]["checksum"] = checksum();
    Index end = 0;
    for (const auto& [name, array] : arrays_) {
      const Index begin = std::exchange(end, end + std::ssize(array.data.bytes));
      Json& entry = header[name];
      entry["dtype"] = array.type;
      entry["shape"] = array.shape.extents();
      entry["data_offsets"] = std::vector<Index>{begin, end};
    }
    std::string json = to_text(header);
    json.resize((json.size() + 7) / 8 * 8, ' ');
    const std::array<std::uint64_t, 1> length{json.size()};
    write(std::as_bytes(std::span(length)));
    write(std::as_bytes(std::span(json)));
    for (const auto& [name, array] : arrays_) write(array.data.bytes);
  }

  [[nodiscard]] std::vector<std::byte> bytes() const {
    std::vector<std::byte> all;
    serialise([&](auto piece) { all.insert(all.end(), piece.begin(), piece.end()); });
    return all;
  }

  void write(const Path& path) const {
    OutputFile file(path);
    serialise([&](auto piece) { file.write(piece); });
    file.commit();
  }

  static Safetensors parse(std::vector<std::byte> bytes) {
    return checked(SharedBytes::of(std::move(bytes)));
  }

  static Safetensors read(const Path& path) {
    return concerning(path.string(), [&] { return checked(map_bytes(path, max_file_bytes)); });
  }

  /// Whether the file begins as safetensors does: a length, then JSON.
  static bool recognises(const Path& path) {
    return std::ifstream(path, std::ios::binary).seekg(8).get() == '{';
  }

  /// Throws the error for a damaged file unless `condition` holds.
  template <class... Parts>
  static void check(bool condition, const Parts&... parts) {
    require(condition, "the file is damaged (", parts..., "); copy or train it again");
  }

 private:
  struct Array {
    std::string type;
    Shape shape;
    SharedBytes data;
  };

  template <class T>
  static std::string type_name() {
    return text(std::floating_point<T> ? 'F' : 'I', 8 * sizeof(T));
  }

  static std::uint64_t byte_count(const std::string& type, const Shape& shape) {
    check(type == "F64" || type == "F32" || type == "I16" || type == "I8",
          "it holds the unknown type ", type);
    double bytes = std::stod(type.substr(1)) / 8;  // a double cannot overflow here
    for (const Index extent : shape.axes()) bytes *= static_cast<double>(extent);
    check(bytes <= max_file_bytes, "it declares an array of shape ", shape);
    return static_cast<std::uint64_t>(bytes);
  }

  static Safetensors checked(const SharedBytes& whole) {
    Safetensors file = outline(whole);
    if (const auto stated = file.metadata.extract("checksum")) {
      check(stated.mapped() == file.checksum(), "its checksum does not match");
    }
    return file;
  }

  /// It touches only the header, so a wrong or cut-short file shows at once, however large.
  static Safetensors outline(const SharedBytes& whole) {
    const std::span start = whole.bytes;
    const std::uint64_t size = start.size();
    std::uint64_t length = 0;
    if (start.size() > 8 && start[8] == std::byte{'{'}) std::memcpy(&length, start.data(), 8);
    require(length > 0, "this is not a safetensors file; models come from 'hrtfup train'");
    require(length <= max_header_bytes, "its header is past the limit of ", max_header_bytes,
            " bytes; models come from 'hrtfup train'");
    check(length <= size - 8, "its header is cut short");
    const std::string_view json(reinterpret_cast<const char*>(start.data()) + 8, length);
    check(is_shallow_json(json), "its header is nested too deeply");
    Safetensors file;
    const std::uint64_t payload = size - 8 - length;
    std::uint64_t used = 0;
    try {
      const Json header = parse_json(json);
      check(fits_integers(header), "its header holds a number out of range");
      for (const auto& item : header.items()) {
        const Json& entry = item.value();
        if (item.key() == "__metadata__") {
          entry.get_to(file.metadata);
          continue;
        }
        const auto extents = entry.at("shape").get<std::vector<Index>>();
        const auto [begin, end] = entry.at("data_offsets").get<std::array<Index, 2>>();
        check(begin >= 0 && begin <= end && std::cmp_less_equal(end, payload), "it is cut short");
        const Array array{entry.at("dtype").get<std::string>(),
                          Shape(extents),
                          {start.subspan(8 + length + begin, end - begin), whole.owner}};
        check(std::cmp_equal(byte_count(array.type, array.shape), end - begin), item.key(),
              " does not fill its shape");
        used += end - begin;
        file.arrays_[item.key()] = array;
      }
    } catch (const Json::exception&) {
      check(false, "its header is not valid");
    }
    check(used == payload, "its arrays take ", used, " of its ", payload, " bytes");
    for (const auto& [key, value] : file.metadata) {
      check(is_shallow_json(value), "its ", key, " is nested too deeply");
      const Json parsed = parse_json(value, false);
      check(!parsed.is_structured() || fits_integers(parsed), "its ", key,
            " holds a number out of range");
    }
    return file;
  }

  [[nodiscard]] const Array& find(const std::string& name) const {
    const auto found = arrays_.find(name);
    check(found != arrays_.end(), name, " is missing");
    return found->second;
  }

  [[nodiscard]] std::string checksum() const {
    Hash hash;
    hash.add(to_text(metadata));
    for (const auto& [name, array] : arrays_) hash.add(name).add(array.data.bytes);
    return hash.hex();
  }

  std::map<std::string, Array> arrays_;
};

}  // namespace hrtfup
