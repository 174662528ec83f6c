#pragma once

#include <span>
#include <string>
#include <vector>

#include "twinpu/base/error.h"
#include "twinpu/isa/abi.h"
#include "twinpu/report/kinds.h"

namespace twinpu::report {

// Another place that has a part in a finding, such as the other end of a race.
struct Note {
  const isa::Site* site = nullptr;
  std::string text;
};

struct Finding {
  Kind kind{};
  const isa::Site* site = nullptr;
  std::string message;
  std::vector<Note> notes;
  std::string fix;
  bool only_warns = false;  // whatever its kind, as for a rule that working programs break
  bool stops = false;       // nothing could go on after it, so no comment suppresses it

  [[nodiscard]] bool is_error() const { return traits_of(kind).is_error && !only_warns; }
};

// A finding that ends the kernel, or the host's call, in which it is thrown.
class Stop : public Error {
 public:
  explicit Stop(Finding found, Status status = Status::kKernelFault)
      : Error(status, "{}", found.message), finding(std::move(found)) {
    finding.stops = true;
  }

  Finding finding;
};

// Tells the user, unless it is suppressed or a repeat. It keeps no pointer to a site.
void publish(const Finding& finding);
// Whether a `twinpu-ignore` comment at one of its places names its kind.
[[nodiscard]] bool is_suppressed(const Finding& finding);
[[nodiscard]] bool has_published_error();

void sort_by_place(std::span<Finding> findings);

// "file:line:column"
std::string to_string(const isa::Site& site);

}  // namespace twinpu::report
