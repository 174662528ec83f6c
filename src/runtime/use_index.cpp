#include "twinpu/runtime/use_index.h"

#include <bit>

namespace twinpu::runtime {

void UseIndex::add(std::shared_ptr<const Work> work, check::Usage usage) {
  if (usage.uses.empty()) return;
  if (unsorted_uses_ > kMostUses / 8) sort_in();
  latest_ = work->ticket;
  unsorted_uses_ += usage.uses.size();
  unsorted_.emplace_back(std::move(work), std::move(usage));
}

void UseIndex::clear() {
  unsorted_.clear();
  unsorted_uses_ = 0;
  entries_.clear();
  lengths_ = {};
  latest_ = 0;
}

void UseIndex::forget(check::Range bytes) {
  sort_in();
  for (const bool writes : {false, true}) {
    for (std::uint64_t left = lengths_[writes ? 1 : 0]; left != 0; left &= left - 1) {
      const int bits = std::countr_zero(left);
      entries_.erase(entries_.lower_bound({writes, bits, bytes.begin}),
                     entries_.lower_bound({writes, bits, bytes.end}));
    }
  }
}

// A repeat takes the place of the earlier use: what races with that also races with the repeat.
void UseIndex::sort_in() {
  if (unsorted_.empty()) return;
  if (entries_.size() > kMostUses) {
    std::vector<std::uint64_t> tickets;
    tickets.reserve(entries_.size());
    for (const auto& [key, entry] : entries_) tickets.push_back(entry.work->ticket);
    const auto cut = tickets.end() - (kMostUses / 2);
    std::ranges::nth_element(tickets, cut);
    std::erase_if(entries_, [&](const auto& pair) { return pair.second.work->ticket <= *cut; });
  }
  for (const auto& [work, usage] : unsorted_) {
    for (const Use& use : usage.uses) {
      const check::Span& span = use.span;
      const int bits = std::bit_width(span.end() - span.begin);
      lengths_[use.writes ? 1 : 0] |= std::uint64_t{1} << bits;
      entries_[{use.writes,
                bits,
                span.begin,
                {span.bytes, span.count, span.stride, use.atomic, use.site},
                work->origin()}] = {work, use};
    }
  }
  unsorted_.clear();
  unsorted_uses_ = 0;
}

void UseIndex::visit_rivals(const Use& use, std::uint64_t ticket, const Visitor& visit) {
  if (latest_ <= ticket) return;
  sort_in();
  steps_ = std::min(steps_ + kStepsPerSearch, kMostSteps);
  const std::uintptr_t begin = use.span.begin;
  for (const bool writes : {true, false}) {
    if (!writes && !use.writes) return;
    for (std::uint64_t left = lengths_[writes ? 1 : 0]; left != 0; left &= left - 1) {
      const int bits = std::countr_zero(left);
      const auto last = entries_.lower_bound({writes, bits, use.span.end()});
      for (auto next = entries_.lower_bound({writes, bits, begin - std::min(begin, 1UL << bits)});
           next != last && steps_ > 0; ++next, --steps_) {
        const Entry& entry = next->second;
        if (entry.work->ticket > ticket && entry.use.span.end() > begin)
          visit(entry.work, entry.use);
      }
    }
  }
}

}  // namespace twinpu::runtime
