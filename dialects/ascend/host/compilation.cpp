// aclrtc: the bisheng beside this library compiles a program into a library of kernels.

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>

#include "acl/acl_rt_compile.h"
#include "binaries.h"
#include "state.h"

namespace twinpu::ascend {
namespace {

namespace fs = std::filesystem;

struct Program {
  fs::path name;
  std::map<fs::path, std::string> files;
  std::map<std::string, std::string> lowered_names;  // by their expressions
  std::string log;
  std::string binary;
};

// A failure that has a code of its own.
struct Refusal : Error {
  Refusal(aclError error, std::string_view reason)
      : Error(Status::kInvalidValue, "{}", reason), code(error) {}

  aclError code;
};

runtime::Registry<Program>& programs() {
  static auto* const registry = new runtime::Registry<Program>("program");
  return *registry;
}

template <class Body>
aclError call_rtc(const char* function, const Body& body) {
  aclError code = ACL_ERROR_RTC_INVALID_INPUT;
  const Status status = runtime::call_api(function, [&] {
    try {
      body();
    } catch (const Refusal& refusal) {
      code = refusal.code;
      throw;
    }
  });
  if (status == Status::kOk) return ACL_SUCCESS;
  if (status == Status::kInvalidHandle) return ACL_ERROR_RTC_INVALID_PROG;
  return status == Status::kInvalidValue ? code : ACL_ERROR_RTC_FAILURE;
}

std::string text_at(const char* text) { return &runtime::pointee(text); }

std::span<const char*> list_at(const char** first, int count) {
  if (count < 0) throw Error(Status::kInvalidValue, "it is given a count of {}", count);
  return {count == 0 ? first : &runtime::pointee(first), static_cast<std::size_t>(count)};
}

class Folder : Pinned {
 public:
  Folder() {
    std::string pattern = fs::temp_directory_path() / "twinpu-rtc-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
      throw Error(Status::kInternal, "cannot make {}: {}", pattern, std::strerror(errno));
    path = pattern;
  }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

std::string contents_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

const char* library_at(const void* address, const char* Dl_info::* field) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.*field : nullptr;
}

bool succeeds(std::vector<std::string> command, const fs::path& log) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw Error(Status::kInternal, "cannot run {}: {}", words[0], std::strerror(error));
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

// Taking a kernel's address instantiates it, and later tells its symbol.
std::string with_names(const Program& program) {
  std::string source = program.files.at(program.name);
  source += "\nextern \"C\" void* const twinpu_named[] = {";
  for (const auto& [expression, name] : program.lowered_names)
    source += fmt::format("(void*){}{}, ", expression.starts_with('&') ? "" : "&", expression);
  return source + "nullptr};\n";
}

void compile(Program& program, std::span<const char*> options) {
  const Folder folder;
  const fs::path sources = folder.path / "sources";
  for (const auto& [name, text] : program.files) {
    fs::create_directories((sources / name).parent_path());
    std::ofstream(sources / name) << (name == program.name ? with_names(program) : text);
  }
  const fs::path library = library_at(reinterpret_cast<void*>(&programs), &Dl_info::dli_fname);
  std::vector<std::string> command = {library.parent_path() / "../bin/bisheng",
                                      "-std=c++17",
                                      "-shared",
                                      "-fPIC",
                                      "--twinpu-launch-by-name",
                                      "-I" + sources.string(),
                                      "-ffile-prefix-map=" + sources.string() + "/="};
  for (const char* option : options) command.push_back(text_at(option));
  command.insert(command.end(),
                 {"-x", "asc", sources / program.name, "-o", folder.path / "binary"});
  const bool is_built = succeeds(std::move(command), folder.path / "log");
  program.log = contents_of(folder.path / "log");
  program.binary = is_built ? contents_of(folder.path / "binary") : "";
  if (!is_built) {
    const bool is_option = program.log.starts_with("bisheng: error");
    throw Refusal(is_option ? ACL_ERROR_RTC_INVALID_OPTION : ACL_ERROR_RTC_COMPILATION,
                  program.log);
  }

  // Loading it now also lets a program with no kernels of its own get a device of this chip.
  const auto* kernel =
      static_cast<void* const*>(dlsym(load_library(program.binary), "twinpu_named"));
  for (auto& [expression, name] : program.lowered_names) {
    const char* const symbol = library_at(*kernel++, &Dl_info::dli_sname);
    name = symbol != nullptr ? symbol : "";
  }
}

Program& compiled(Program& program) {
  if (!program.binary.empty()) return program;
  throw Refusal(ACL_ERROR_RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION, "the program is not compiled");
}

void add_file(Program& program, const fs::path& name, const char* text) {
  if (name.is_absolute() || !name.has_filename() || *name.lexically_normal().begin() == "..")
    throw Error(Status::kInvalidValue, "'{}' is not a name within the program", name.string());
  program.files[name] = text_at(text);
}

}  // namespace

extern "C" {

aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name, int numHeaders,
                          const char** headers, const char** includeNames) {
  return call_rtc(__func__, [&] {
    aclrtcProg& result = runtime::pointee(prog);
    auto program = std::make_shared<Program>();
    program->name =
        fs::path(name != nullptr && *name != '\0' ? name : "default_program").filename();
    const auto texts = list_at(headers, numHeaders), names = list_at(includeNames, numHeaders);
    for (std::size_t i = 0; i < texts.size(); ++i) add_file(*program, text_at(names[i]), texts[i]);
    add_file(*program, program->name, src);
    result = programs().add(std::move(program));
  });
}

aclError aclrtcDestroyProg(aclrtcProg* prog) {
  return call_rtc(__func__, [&] {
    programs().remove(runtime::pointee(prog));
    *prog = nullptr;
  });
}

aclError aclrtcAddNameExpr(aclrtcProg prog, const char* nameExpression) {
  return call_rtc(__func__, [&] {
    const std::shared_ptr<Program> program = programs().find(prog);
    if (!program->binary.empty())
      throw Refusal(ACL_ERROR_RTC_NO_NAME_EXPR_AFTER_COMPILATION,
                    "the program is already compiled");
    program->lowered_names.try_emplace(text_at(nameExpression));
  });
}

aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
  return call_rtc(__func__, [&] { compile(*programs().find(prog), list_at(options, numOptions)); });
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet) {
  return call_rtc(__func__,
                  [&] { runtime::pointee(logSizeRet) = programs().find(prog)->log.size() + 1; });
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
  return call_rtc(__func__, [&] {
    const std::shared_ptr<Program> program = programs().find(prog);
    std::memcpy(&runtime::pointee(log), program->log.c_str(), program->log.size() + 1);
  });
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet) {
  return call_rtc(__func__, [&] {
    runtime::pointee(binDataSizeRet) = compiled(*programs().find(prog)).binary.size();
  });
}

aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
  return call_rtc(__func__, [&] {
    std::ranges::copy(compiled(*programs().find(prog)).binary, &runtime::pointee(binData));
  });
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpression,
                              const char** loweredName) {
  return call_rtc(__func__, [&] {
    const std::shared_ptr<Program> program = programs().find(prog);
    const auto found = compiled(*program).lowered_names.find(text_at(nameExpression));
    if (found == program->lowered_names.end() || found->second.empty()) {
      throw Refusal(ACL_ERROR_RTC_NAME_EXPR_NOT_VALID,
                    fmt::format("'{}' was not added, or names a static kernel", nameExpression));
    }
    runtime::pointee(loweredName) = found->second.c_str();
  });
}

}  // extern "C"

}  // namespace twinpu::ascend
