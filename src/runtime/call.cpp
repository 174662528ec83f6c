#include "twinpu/runtime/call.h"

#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "twinpu/isa/host_calls.h"

constinit thread_local const twinpu::isa::Site* twinpu_host_site = nullptr;

namespace twinpu::runtime {
namespace {

thread_local Call current;

const char* intern(std::string_view text) {
  static std::mutex mutex;
  static auto* const texts = new std::set<std::string, std::less<>>;
  const std::lock_guard lock(mutex);
  return texts->emplace(text).first->c_str();
}

}  // namespace

// From the text, since the compiled code has no name for a member or an element.
const char* Call::result_name() const {
  if (site == nullptr || site->text == nullptr) return nullptr;
  std::string_view text = site->text;
  const std::size_t call = text.find(name, site->column > 0 ? site->column - 1 : 0);
  const std::size_t sign = text.find_first_of("&,", call);
  if (sign == std::string_view::npos || text[sign] != '&') return nullptr;
  const std::size_t first = text.find_first_not_of(" (", sign + 1);
  const std::size_t end = text.find_first_of(",()", first);
  if (end == std::string_view::npos || text[end] == '(') return nullptr;
  text = text.substr(first, end - first);
  return intern(text.substr(0, text.find_last_not_of(' ') + 1));
}

void begin_call(const char* name) {
  const isa::Site* const site = std::exchange(twinpu_host_site, nullptr);
  current = {name, site != nullptr && std::strcmp(site->callee, name) == 0 ? site : nullptr};
}

const Call& current_call() { return current; }

}  // namespace twinpu::runtime
