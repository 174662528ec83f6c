#include "twinpu/runtime/api.h"

#include "twinpu/base/log.h"
#include "twinpu/base/settings.h"

namespace twinpu::runtime {

Status api_failed(Status status, const char* reason) {
  const Call& call = current_call();
  last_api_error() = fmt::format("{}: {}", call.name, reason);
  log(LogLevel::kError, last_api_error(),
      call.site != nullptr ? report::to_string(*call.site) : "twinpu");
  return status;
}

Status api_stopped(const report::Stop& stop) {
  report::Finding finding = stop.finding;
  finding.site = current_call().site;
  finding.message = fmt::format("{} {}", current_call().name, finding.message);
  last_api_error() = finding.message;
  if (settings().check) report::publish(finding);
  return stop.status();
}

std::string& last_api_error() {
  thread_local std::string text;
  return text;
}

}  // namespace twinpu::runtime
