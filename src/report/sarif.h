#pragma once

// The SARIF 2.1.0 log that TWINPU_REPORT names. Without that setting, these do nothing.
//
// The file is whole after every call, so it survives a crash. The first process to open it starts
// it afresh, and those that open it while another still has it add to it.

#include <string_view>

#include "twinpu/report/finding.h"

namespace twinpu::report::sarif {

void open();
void add(const Finding& finding);
// For findings in a copy of the user's files that was made under `prefix`.
void erase_from_paths(std::string_view prefix);

}  // namespace twinpu::report::sarif
