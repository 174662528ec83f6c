#include "twinpu/machine/core.h"

#include <cstring>

#include "twinpu/base/error.h"

namespace twinpu::machine {

using chip::Pipe;

Core::Core(const Launch& launch, Place place, const Surroundings& surroundings)
    : launch_(launch),
      place_(place),
      groups_(surroundings.groups),
      strand_(surroundings.strand),
      report_(surroundings.report),
      memory_of_cluster_(surroundings.memory_of_cluster),
      memory_of_core_(surroundings.memory_of_core),
      core_flags_(surroundings.core_flags),
      map_(launch, surroundings.own_memory, surroundings.cluster_memory) {
  budget = kBudget;
  objects = map_.slots();
  kernel = &launch.kernel;
  launch.naming.set_ids(place, ids);
  accesses_.reserve(8);
}

Core::~Core() {
  current_ = nullptr;
  for (Observer* observer : launch_.observers) observer->on_core_exit(*this);
  if (!has_waited_) return;
  for (Rendezvous* rendezvous : groups_) rendezvous->forget(strand_);
  core_flags_.forget(place_);
}

void Core::run() {
  current_ = this;
  for (Observer* observer : launch_.observers) observer->on_core_start(*this);
  trap_.run(*this, launch_.arguments);
  wait_for(chip::kAllPipes);
  if (!locks_.empty()) {
    throw report::Stop({isa::Kind::kDeadlock, locks_.front().site,
                        "takes a lock that the core still holds when the kernel ends"});
  }
  for (Observer* observer : launch_.observers) observer->on_core_end(*this);
}

void Core::issue(Pipe pipe, isa::Instruction instruction, isa::Order order) {
  if (running_pipe_ != Pipe::kScalar) {
    throw report::Stop(
        {isa::Kind::kInvalidArgument, site, "cannot be called inside a vector function"});
  }
  if (queued_ == 0 && is_ready(instruction, 0)) return retire(pipe, instruction, order);
  enqueue(pipe, instruction, order);
  wait_for(chip::only(Pipe::kScalar));
}

void Core::touch(const isa::Touch& touch) {
  announce(running_pipe_, isa::Instruction::of(touch), isa::Order::kManual);
}

void Core::yield() {
  if (is_in_thread_ && threads_) return yield_thread();
  budget = kBudget;
  strand_.yield();
  current_ = this;
  if (running_pipe_ != Pipe::kScalar) return;
  if (threads_) resume_threads();
  pump();
}

isa::Reservation Core::in_core(const void* address, std::uint64_t bytes, std::uint32_t core) {
  if (!launch_.grid.reaches_neighbours || core >= launch_.grid.cores) {
    throw report::Stop({isa::Kind::kLaunchShape, site,
                        "uses the memory of a core that this kind of kernel does not have"});
  }
  return map_.in_core(address, bytes, core, memory_of_core_(core));
}

Buffer Core::whole_memory_of(const Buffer& buffer) const {
  Buffer whole = map_.whole(buffer.space);
  const LocalMemory& memory = memory_of_core_(buffer.core.value_or(place_.core));
  const Layout::Area& area = memory.layout().areas[static_cast<std::size_t>(buffer.space)];
  whole.begin = memory.at(area.begin);
  whole.core = buffer.core;
  return whole;
}

void Core::print(std::string_view text) {
  if (launch_.grid.is_silent) return;
  if (running_pipe_ == Pipe::kScalar) printed_ += launch_.naming.print_prefix(place_);
  printed_ += text;
}

void Core::enqueue(Pipe pipe, isa::Instruction instruction, isa::Order order) {
  Queued& queued = pipes_[static_cast<std::size_t>(pipe)].emplace_back(instruction.opcode, order,
                                                                       site, ++sequence_);
  ++queued_;
  const auto append = [&](const void* bytes, std::size_t size) {
    const std::size_t start = queued.storage.size();
    queued.storage.resize(start + ceil_div(size, sizeof(std::max_align_t)));
    return std::memcpy(queued.storage.data() + start, bytes, size);
  };
  instruction.visit([&](const auto& descriptor) { append(&descriptor, sizeof descriptor); });
  if (const auto* task = instruction.as<isa::Task>(); task != nullptr && task->argument_bytes > 0) {
    const void* arguments = append(task->arguments, task->argument_bytes);
    reinterpret_cast<isa::Task*>(queued.storage.data())->arguments = arguments;
  }
}

void Core::pump() {
  const isa::Site* const scalar_site = site;
  for (bool moved = queued_ > 0; moved;) {
    moved = false;
    for (std::size_t index = 0; index < pipes_.size(); ++index) {
      std::list<Queued>& pipe = pipes_[index];
      while (!pipe.empty() && (!threads_ || static_cast<Pipe>(index) != Pipe::kVector) &&
             is_ready(pipe.front().instruction(), pipe.front().sequence)) {
        site = pipe.front().site;
        retire(static_cast<Pipe>(index), pipe.front().instruction(), pipe.front().order);
        pipe.pop_front();
        --queued_;
        moved = true;
      }
    }
  }
  site = scalar_site;
}

void Core::wait_for(chip::PipeSet pipes) {
  for (pump(); has_queued(pipes); pump()) {
    threads_ ? yield() : strand_.suspend();
    current_ = this;
  }
}

bool Core::has_queued(chip::PipeSet pipes, std::uint64_t before) const {
  if (queued_ == 0) return false;
  if (threads_ && (pipes & chip::only(Pipe::kVector)) != 0) return true;
  for (std::size_t index = 0; index < pipes_.size(); ++index) {
    if ((pipes & chip::only(static_cast<Pipe>(index))) == 0 || pipes_[index].empty()) continue;
    if (pipes_[index].front().sequence < before) return true;
  }
  return false;
}

bool Core::is_ready(isa::Instruction instruction, std::uint64_t sequence) {
  if (const auto* wait = instruction.as<isa::Wait>()) return flags_.at(wait->flag) > 0;
  if (const auto* fence = instruction.as<isa::Fence>())
    return !has_queued(fence->awaited, sequence);
  if (const auto* await = instruction.as<isa::Await>()) {
    has_waited_ = true;
    return group(await->scope)
        .has_opened(await->barrier, ticket(await->scope, await->barrier), strand_, phase_);
  }
  if (const auto* collect = instruction.as<isa::Collect>()) {
    has_waited_ = true;
    return core_flags_.is_raised(place_, collect->flag, strand_);
  }
  if (const auto* receive = instruction.as<isa::Receive>()) {
    has_waited_ = true;
    return group(isa::Scope::kCluster).has_message(place_.core, receive->channel, strand_);
  }
  if (const auto* lock = instruction.as<isa::Lock>(); lock != nullptr && lock->takes) {
    has_waited_ = true;
    // Asking and taking cannot be two steps, since another core could come between them.
    const std::optional<std::uint64_t> turn =
        group(isa::Scope::kCluster).take(lock->number, strand_);
    if (turn) locks_.push_back({lock->number, *turn, site});
    return turn.has_value();
  }
  return true;
}

std::uint64_t Core::turn_at(std::uint32_t lock) const {
  const auto held = std::ranges::find(locks_, lock, &HeldLock::number);
  if (held != locks_.end()) return held->turn;
  throw report::Stop({isa::Kind::kInvalidArgument, site,
                      fmt::format("frees lock {}, which this core does not hold", lock)});
}

std::uint64_t* Core::announce(Pipe pipe, isa::Instruction instruction, isa::Order order) {
  accesses_.clear();
  isa::add_accesses(instruction, accesses_);
  const Event event{*this, pipe, site, instruction, order, accesses_};
  for (Observer* observer : launch_.observers) observer->on_instruction(event);
  return event.digest;
}

void Core::retire(Pipe pipe, isa::Instruction instruction, isa::Order order) {
  if (std::uint64_t* const digest = announce(pipe, instruction, order)) {
    *digest += launch_.executor.execute_and_digest(*instruction.as<isa::Copy>());
  } else if (!accesses_.empty()) {
    launch_.executor.execute(instruction);
  } else if (const auto* signal = instruction.as<isa::Signal>()) {
    ++flags_.at(signal->flag);
  } else if (const auto* wait = instruction.as<isa::Wait>()) {
    --flags_[wait->flag];
  } else if (const auto* task = instruction.as<isa::Task>()) {
    running_pipe_ = pipe;
    task->run(task->arguments);
    for (Observer* observer : launch_.observers) observer->on_task_end(*this);
    running_pipe_ = Pipe::kScalar;
  } else if (const auto* arrive = instruction.as<isa::Arrive>()) {
    const Rendezvous::Arrival arrival =
        group(arrive->scope).arrive(*arrive, phase_, {place_, site});
    ticket(arrive->scope, arrive->barrier) = arrival.ticket;
    crossed_ = arrival.crossed;
  } else if (const auto* await = instruction.as<isa::Await>()) {
    if (crossed_ != nullptr) {
      throw report::Stop({isa::Kind::kDivergentBarrier,
                          site,
                          "waits at two barriers that another core reaches in the other order",
                          {{crossed_, "that core reaches this one first, here"}},
                          "reach the barriers in the same order on every core"});
    }
    group(await->scope).leave(await->barrier, ticket(await->scope, await->barrier), place_);
  } else if (const auto* post = instruction.as<isa::Post>()) {
    core_flags_.post(*post, {place_, site}, phase_, report_);
  } else if (const auto* collect = instruction.as<isa::Collect>()) {
    core_flags_.collect(place_, collect->flag, phase_);
  } else if (const auto* send = instruction.as<isa::Send>()) {
    group(isa::Scope::kCluster).send(*send);
  } else if (const auto* receive = instruction.as<isa::Receive>()) {
    const isa::Message message = group(isa::Scope::kCluster).receive(place_.core, receive->channel);
    if (receive->into != nullptr) *receive->into = message;
  } else if (const auto* lock = instruction.as<isa::Lock>(); lock != nullptr && !lock->takes) {
    group(isa::Scope::kCluster).free(lock->number, turn_at(lock->number));
    std::erase_if(locks_, [&](const HeldLock& held) { return held.number == lock->number; });
  }
}

report::Finding Core::obstacle() const {
  const Queued* first = nullptr;
  std::string_view pipe_name;
  for (std::size_t index = 0; index < pipes_.size(); ++index) {
    const std::list<Queued>& pipe = pipes_[index];
    if (pipe.empty() || (first != nullptr && first->sequence < pipe.front().sequence)) continue;
    first = &pipe.front();
    pipe_name = launch_.chip.pipe_name(static_cast<Pipe>(index));
  }
  if (first == nullptr) return {isa::Kind::kDeadlock, site, "waits"};
  if (first->instruction().as<isa::Wait>() != nullptr) {
    return {isa::Kind::kDeadlock,
            first->site,
            fmt::format("waits on the {} pipe for a flag that is never set", pipe_name),
            {},
            "set that flag, with the same pipes and ID, once for each wait"};
  }
  if (const auto* await = first->instruction().as<isa::Await>()) {
    const auto [arrived, expected] =
        groups_[static_cast<std::size_t>(await->scope)]->attendance(await->barrier);
    const std::string message = fmt::format(
        "waits for cores that never reach this barrier: {} of {} do", arrived, expected);
    const Grid& grid = launch_.grid;
    if (const std::uint64_t fit = std::uint64_t{grid.resident} * grid.clusters * grid.cores;
        expected > fit) {
      return {
          isa::Kind::kDeadlock,
          first->site,
          message,
          {},
          fmt::format("launch at most the {} cores that {} runs at once", fit, launch_.chip.name)};
    }
    return {isa::Kind::kDivergentBarrier,
            first->site,
            message,
            {},
            "make every core reach it equally often, also those that have no work"};
  }
  if (first->instruction().as<isa::Collect>() != nullptr) {
    return {isa::Kind::kDeadlock,
            first->site,
            "waits for a flag that other cores never raise",
            {},
            "set that flag once for each wait, on every core that takes part"};
  }
  if (first->instruction().as<isa::Lock>() != nullptr)
    return {isa::Kind::kDeadlock, first->site, "waits for a lock that is never freed"};
  return {isa::Kind::kDeadlock, first->site, "waits for a message that is never sent"};
}

}  // namespace twinpu::machine
