#pragma once

#include <map>
#include <set>

#include "twinpu/runtime/work.h"

namespace twinpu::runtime {

// Turns unordered uses of memory into findings: one for each two calls in the source.
class Races {
 public:
  struct End {
    const Work* work;
    Use use;
  };

  // One of them writes. The work has to live until publish().
  void consider(End first, End second);
  void publish();

 private:
  struct Race {
    End earlier;
    End later;
    check::Range bytes;
  };
  using Calls = std::pair<Work::Origin, Work::Origin>;

  std::map<Calls, Race> found_;
  std::set<Calls> published_;
};

}  // namespace twinpu::runtime
