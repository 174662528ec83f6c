#include <llvm/Support/JSON.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <pugixml.hpp>

#include "twinpu/base/error.h"
#include "twinpu/cli/test/case.h"

namespace twinpu::cli {
namespace {

// Programs print whatever bytes they like. pugixml drops control characters, but not these.
std::string as_xml_text(llvm::StringRef bytes) {
  std::string text = llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
  std::erase(text, '\0');
  for (const char* noncharacter : {"\uFFFE", "\uFFFF"}) boost::erase_all(text, noncharacter);
  return text;
}

}  // namespace

void write_junit(const std::filesystem::path& file, const std::vector<Case>& cases,
                 const std::vector<Result>& results) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuite");
  suite.append_attribute("name") = "twinpu";
  suite.append_attribute("tests") = cases.size();
  suite.append_attribute("failures") = std::ranges::count_if(results, &Result::failed);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Result& result = results[i];
    pugi::xml_node node = suite.append_child("testcase");
    node.append_attribute("classname") = as_xml_text(cases[i].sample).c_str();
    node.append_attribute("name") = as_xml_text(cases[i].variant).c_str();
    node.append_attribute("time").set_value(result.seconds, 4);
    if (result.failed()) {
      pugi::xml_node failure = node.append_child("failure");
      failure.append_attribute("type") = std::string(to_string(result.verdict)).c_str();
      failure.append_attribute("message") = as_xml_text(result.detail).c_str();
    }
    if (result.verdict == Verdict::kSkipped)
      node.append_child("skipped").append_attribute("message") = as_xml_text(result.detail).c_str();
    node.append_child("system-out").text() = as_xml_text(result.output).c_str();
  }
  if (!document.save_file(file.c_str(), "  ",
                          pugi::format_default | pugi::format_skip_control_chars)) {
    throw Error(Status::kInvalidValue, "cannot write '{}'", file.string());
  }
}

}  // namespace twinpu::cli
