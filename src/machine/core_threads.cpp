// A core's blocks of threads. One whose threads poll stays on the vector pipe and holds it up,
// while the scalar unit and the other cores go on.

#include "twinpu/machine/core.h"
#include "twinpu/machine/threads.h"

namespace twinpu::machine {
namespace {

std::string index_text(isa::Triple shape, std::uint32_t number) {
  const auto [x, y, z] = shape.index_of(number);
  if (shape.z > 1) return fmt::format("({}, {}, {})", x, y, z);
  return shape.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

struct Blocks {
  const isa::ThreadCode* code;
  const void* arguments;
};

}  // namespace

void Core::Recycle::operator()(Threads* threads) const {
  Threads::recycle(std::unique_ptr<Threads>(threads));
}

std::string Core::thread_name(std::uint32_t number) const {
  std::string name = "thread " + index_text(isa::triple_at(ids, isa::kBlockShape), number);
  if (launch_.grid.blocks_per_gang == 1) return name;
  const isa::Triple grid = isa::triple_at(ids, isa::kGridShape);
  return name + " of block " +
         index_text(grid, grid.number_of(isa::triple_at(ids, isa::kBlockIndex)));
}

isa::AddressRange Core::stack() const {
  // A core lives in its own stack, above the kernel's frames.
  const void* const top =
      is_in_thread_ && threads_ ? threads_->top_of_stack() : static_cast<const void*>(this);
  return {reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)),
          reinterpret_cast<std::uintptr_t>(top)};
}

void Core::announce(const ThreadEvent& event) {
  for (Observer* observer : launch_.observers) observer->on_threads(*this, event);
}

template <class Body>
void Core::as_threads(const Body& body) {
  is_in_thread_ = true;
  try {
    body();
  } catch (report::Stop& stop) {
    stop.finding.message.insert(0, fmt::format("in {} ", thread_name(isa::thread_number(ids))));
    throw;
  }
  is_in_thread_ = false;
}

void Core::run_threads(const isa::ThreadCode& code, const void* arguments) {
  if (running_pipe_ != chip::Pipe::kScalar) return run_block(code, arguments);
  const Blocks blocks{&code, arguments};
  const auto run = [](const void* packed) {
    const auto [its_code, its_arguments] = *static_cast<const Blocks*>(packed);
    Core& core = *current();
    const isa::Triple grid = isa::triple_at(core.ids, isa::kGridShape);
    const std::uint64_t each = core.launch_.grid.blocks_per_gang;
    const std::uint64_t first = core.place_.gang * each;
    for (std::uint64_t block = first; block < std::min(first + each, grid.volume()); ++block) {
      isa::set_triple(core.ids, isa::kBlockIndex, grid.index_of(block));
      core.run_block(*its_code, its_arguments);
    }
  };
  issue(chip::Pipe::kVector, isa::Instruction::of(isa::Task{run, &blocks, sizeof blocks}),
        isa::Order::kManual);
}

void Core::run_block(const isa::ThreadCode& code, const void* arguments) {
  const std::uint64_t count = isa::triple_at(ids, isa::kBlockShape).volume();
  if (count < 1 || count > std::min<std::uint64_t>(code.most_threads, isa::kMostThreads)) {
    throw report::Stop({isa::Kind::kLaunchShape, site,
                        fmt::format("asks for {} threads, but the function's bounds are [1, {}]",
                                    count, code.most_threads)});
  }
  announce({ThreadEvent::kStart});
  if (code.loops != 0) {
    as_threads([&] { code.run(arguments); });
    return announce({ThreadEvent::kEnd});
  }
  threads_.reset(Threads::start(*this, code, arguments, count).release());
  ++queued_;
  advance_threads();
}

void Core::advance_threads() {
  bool has_ended = false;
  as_threads([&] { has_ended = threads_->run(); });
  budget = kBudget;
  announce({has_ended ? ThreadEvent::kEnd : ThreadEvent::kPause});
  if (!has_ended) return;
  threads_.reset();
  --queued_;
}

void Core::resume_threads() {
  const isa::Site* const scalar_site = site;
  announce({ThreadEvent::kPause});
  running_pipe_ = chip::Pipe::kVector;
  advance_threads();
  running_pipe_ = chip::Pipe::kScalar;
  site = scalar_site;
}

void Core::yield_thread() { threads_->yield(); }

isa::Meeting Core::meet(std::uint32_t width, std::uint64_t value) {
  if (is_in_thread_ && threads_) return threads_->meet(width, value);
  if (width == 0) return {};
  throw report::Stop({isa::Kind::kInvalidArgument, site, "can be called only by a thread"});
}

}  // namespace twinpu::machine

using twinpu::machine::Core;

extern "C" {

void twinpu_run_threads(const twinpu::isa::ThreadCode* code, const void* arguments) {
  Core::current()->run_threads(*code, arguments);
}

twinpu::isa::Meeting twinpu_meet(uint32_t width, uint64_t value) {
  return Core::current()->meet(width, value);
}

void twinpu_converge() { Core::current()->meet(0, 0); }

void twinpu_publish() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  Core::current()->announce({twinpu::machine::ThreadEvent::kFence});
}

void* twinpu_dynamic_memory() noexcept { return Core::current()->memory().dynamic(); }
}
