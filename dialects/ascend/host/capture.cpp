// A model is a list of steps, each on a lane. The first lane runs on the stream that the model is
// given, and each other has a stream of its own.

#include "capture.h"

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "state.h"
#include "twinpu/runtime/event.h"

namespace twinpu::ascend {
namespace {

struct Model : Pinned {
  struct Step {
    std::size_t lane;
    const char* name;
    std::function<Status(aclrtStream)> work;
  };

  ~Model() {
    for (aclrtStream stream : streams) aclrtDestroyStream(stream);
  }

  // For each lane, how many steps of the model it is known to come after.
  using Progress = std::map<std::size_t, std::size_t>;

  void add(std::size_t lane, const char* name, std::function<Status(aclrtStream)> work) {
    steps.push_back({lane, name, std::move(work)});
    progress[lane][lane] = steps.size();
  }

  std::vector<Step> steps;
  std::vector<Progress> progress = std::vector<Progress>(1);
  std::vector<aclrtStream> streams;
};

struct Lane {
  std::shared_ptr<Model> model;
  std::size_t index;
};

struct Mark {
  std::shared_ptr<Model> model;
  std::shared_ptr<runtime::Event> event;
  Model::Progress progress;
};

struct Captures {
  std::mutex mutex;
  std::map<aclrtStream, Lane> lanes;
  std::map<aclrtEvent, Mark> marks;
  runtime::Registry<Model> models{"model"};
};

Captures& captures() {
  static auto* const instance = new Captures;
  return *instance;
}

std::shared_ptr<Model> end_capture(aclrtStream stream) {
  const std::lock_guard lock(captures().mutex);
  const auto found = captures().lanes.find(stream);
  if (found == captures().lanes.end() || found->second.index != 0)
    throw Error(Status::kInvalidValue, "no capture has begun on this stream");
  std::shared_ptr<Model> model = found->second.model;
  const auto is_its = [&](const auto& entry) { return entry.second.model == model; };
  std::erase_if(captures().lanes, is_its);
  std::erase_if(captures().marks, is_its);
  return model;
}

}  // namespace

bool is_captured(aclrtStream stream) {
  const std::lock_guard lock(captures().mutex);
  return captures().lanes.contains(stream);
}

Status run_or_capture(aclrtStream stream, const char* name,
                      std::function<Status(aclrtStream)> work) {
  std::unique_lock lock(captures().mutex);
  if (const auto lane = captures().lanes.find(stream); lane != captures().lanes.end()) {
    lane->second.model->add(lane->second.index, name, std::move(work));
    return Status::kOk;
  }
  lock.unlock();
  return work(stream);
}

bool capture_record(aclrtEvent event, aclrtStream stream) {
  const std::lock_guard lock(captures().mutex);
  captures().marks.erase(event);
  const auto lane = captures().lanes.find(stream);
  if (lane == captures().lanes.end()) return false;
  const auto& [model, index] = lane->second;
  const auto mark = std::make_shared<runtime::Event>();
  model->add(index, "aclrtRecordEvent", [mark](aclrtStream on) {
    mark->record(*queue_of(on));
    return Status::kOk;
  });
  captures().marks[event] = {model, mark, model->progress[index]};
  return true;
}

bool capture_wait(aclrtEvent event, aclrtStream stream) {
  const std::lock_guard lock(captures().mutex);
  const auto mark = captures().marks.find(event);
  const auto lane = captures().lanes.find(stream);
  if (lane != captures().lanes.end() &&
      (mark == captures().marks.end() || mark->second.model != lane->second.model))
    throw Error(Status::kInvalidValue, "the stream is being captured, but the event is not");
  if (mark == captures().marks.end()) return false;
  Model& model = *mark->second.model;
  if (lane == captures().lanes.end()) {
    model.streams.push_back(platform().create_queue(platform().queue(stream)->device()));
    captures().lanes[stream] = {mark->second.model, model.progress.size()};
    model.progress.emplace_back();
  }
  const std::size_t index = captures().lanes[stream].index;
  for (const auto& [other, steps] : mark->second.progress)
    model.progress[index][other] = std::max(model.progress[index][other], steps);
  model.add(index, "aclrtStreamWaitEvent", [awaited = mark->second.event](aclrtStream on) {
    awaited->hold(*queue_of(on));
    return Status::kOk;
  });
  return true;
}

extern "C" {

// The mode says which other calls are refused meanwhile, and twinpu refuses none.
aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode /*mode*/) {
  return call(__func__, [&] {
    if (stream == nullptr)
      throw Error(Status::kInvalidValue, "the default stream cannot be captured");
    queue_of(stream);
    const std::lock_guard lock(captures().mutex);
    captures().lanes[stream] = {std::make_shared<Model>(), 0};
  });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  return call(__func__, [&] {
    aclmdlRI& result = runtime::pointee(modelRI);
    const std::shared_ptr<Model> model = end_capture(stream);
    for (std::size_t lane = 1; lane < model->progress.size(); ++lane) {
      if (model->progress[0][lane] == model->progress[lane][lane]) continue;
      throw Error(Status::kInvalidValue,
                  "another stream has joined the capture, and this one does not wait for its end");
    }
    result = captures().models.add(model);
  });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return call(__func__, [&] {
    const std::shared_ptr<Model> model = captures().models.find(modelRI);
    for (const auto& [lane, name, work] : model->steps) {
      const Status status = work(lane == 0 ? stream : model->streams[lane - 1]);
      if (status != Status::kOk) return status;
    }
    return Status::kOk;
  });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t /*flags*/) {
  return call(__func__, [&] {
    std::vector<std::string> steps;
    for (const auto& [lane, name, work] : captures().models.find(modelRI)->steps)
      steps.push_back(fmt::format(R"({{"stream": {}, "name": "{}"}})", lane, name));
    std::ofstream file(&runtime::pointee(path));
    file << fmt::format("[\n  {}\n]\n", fmt::join(steps, ",\n  ")) << std::flush;
    if (!file) throw Error(Status::kInvalidValue, "cannot write '{}'", path);
  });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return call(__func__, [&] { captures().models.remove(modelRI); });
}

}  // extern "C"

}  // namespace twinpu::ascend
