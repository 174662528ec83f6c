#pragma once

#include "twinpu/report/finding.h"

namespace twinpu::report {

// Whether a comment such as `// twinpu-ignore: pipe-race, overlap` on one of the finding's lines
// names its kind. A name there that is no kind gets a warning, once.
[[nodiscard]] bool is_marked_to_ignore(const Finding& finding);

}  // namespace twinpu::report
