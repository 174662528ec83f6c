#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "twinpu/machine/launch.h"

namespace twinpu::machine {

// Gathers what the cores of a launch leave behind, in an order that no schedule changes.
class Report {
 public:
  void add_printed(Place place, std::string text);
  // One that lets the kernel go on.
  void add_finding(Place place, report::Finding finding);
  void add_fault(Place place, report::Finding fault);
  // What a core was doing when the launch was ended.
  void add_deadlock(Place place, report::Finding obstacle);

  [[nodiscard]] Outcome outcome(const Launch& launch);

 private:
  // Findings of one kind at the same places, in the words of the first core that has one.
  struct Fold {
    report::Finding finding;
    std::set<Place> places;
  };
  using Folds = std::map<std::tuple<isa::Kind, const isa::Site*, const isa::Site*>, Fold>;

  void fold(Folds& folds, Place place, report::Finding finding);

  std::mutex mutex_;
  std::map<Place, std::string> printed_;
  std::map<Place, report::Finding> faults_;
  Folds findings_;
  Folds obstacles_;
};

// Puts the site's callee before the message, and the kernel and its `cores` after it.
report::Finding describe(const Launch& launch, report::Finding finding, std::string_view cores);

}  // namespace twinpu::machine
