#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include <hrtfup/hrtf/database.hpp>
#include <hrtfup/io/direction_list.hpp>
#include <hrtfup/io/sofa_reader.hpp>

namespace hrtfup {

/// The SOFA files directly in `folder`, by name.
inline std::vector<Path> sofa_files_in(const Path& folder) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && has_sofa_extension(entry.path())) files.push_back(entry.path());
  }
  require(!files.empty(), folder.string(), ": this folder holds no .sofa files");
  std::sort(files.begin(), files.end());
  return files;
}

/// Files as they are, and each folder's SOFA files.
inline std::vector<Path> sofa_files_among(const std::vector<Path>& paths) {
  std::vector<Path> files;
  for (const Path& path : paths) {
    const auto more = std::filesystem::is_directory(path) ? sofa_files_in(path) : std::vector{path};
    files.insert(files.end(), more.begin(), more.end());
  }
  return files;
}

namespace detail {

inline std::vector<Listener> read_listeners(const std::vector<Path>& files, const Notify& notify) {
  std::vector<Listener> listeners(files.size());
  std::vector<std::string> faults(files.size());
  parallel_jobs(std::ssize(files), [&](Index each) {
    const Path& file = files[each];
    try {
      const HrirSet set = read_sofa(file);
      listeners[each] =
          concerning(file.string(), [&] { return Listener::from(file.filename().string(), set); });
    } catch (const Error& error) {
      faults[each] = error.what();
    }
  });
  for (const std::string& fault : faults) {
    if (!fault.empty()) tell(notify, "leaving out ", fault);
  }
  std::erase_if(listeners, [](const Listener& listener) { return listener.name.empty(); });
  return listeners;
}

}  // namespace detail

/// One database for each folder that `paths` names, or names files in. A file that cannot be
/// learnt from is named and left out.
inline std::vector<Database> read_databases(const std::vector<Path>& paths,
                                            const Notify& notify = {}) {
  std::vector<Path> folders;
  std::vector<Database> databases;
  for (const Path& path : paths) {
    require(std::filesystem::exists(path), path.string(), ": there is no such file or folder");
    const bool is_folder = std::filesystem::is_directory(path);
    const Path folder = std::filesystem::canonical(
        is_folder ? path : std::filesystem::absolute(path).parent_path());
    const Index number = std::find(folders.begin(), folders.end(), folder) - folders.begin();
    if (number == std::ssize(folders)) {
      folders.push_back(folder);
      databases.push_back({folder.filename().string(), {}});
    }
    std::ranges::move(detail::read_listeners(sofa_files_among({path}), notify),
                      std::back_inserter(databases[number].listeners));
  }
  std::erase_if(databases, [](const Database& database) { return database.listeners.empty(); });
  return databases;
}

}  // namespace hrtfup
