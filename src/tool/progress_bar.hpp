#pragma once

#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <string>

#include <plesio/progress.hpp>

#include "tool/io/strings.hpp"

namespace plesio::tool {

/// One line on standard error, if that is a terminal. It is erased in the end, after an error too.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_) std::cerr << "\r\x1b[K";
  }

  void show(const Progress& progress) {
    if (::isatty(STDERR_FILENO) == 0 || progress.total == 0) return;
    constexpr int stage_width = 18;
    constexpr int cells = 40;
    std::string bar(cells * progress.done / progress.total, '#');
    bar.resize(cells, ' ');
    std::cerr << io::concat('\r', std::left, std::setw(stage_width), progress.stage, '[', bar, "] ",
                            100 * progress.done / progress.total, "%\x1b[K");
    shown_ = true;
  }

 private:
  bool shown_ = false;
};

}  // namespace plesio::tool
