#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include <unistd.h>

namespace qapx::testing {

/// A temporary file that holds `text`. One lives at a time.
struct TextFile {
  explicit TextFile(const std::string& text) { std::ofstream(path, std::ios::binary) << text; }
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile() { std::filesystem::remove(path); }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("qapx-" + std::to_string(::getpid()) + "-t.csv");
};

}  // namespace qapx::testing
