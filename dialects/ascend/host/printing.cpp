// Dumps, the host's log and its clock.

#include "twinpu_ascend/printing.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdarg>
#include <fstream>
#include <numeric>
#include <span>

#include "state.h"
#include "twinpu/base/settings.h"
#include "twinpu/isa/convert.h"
#include "utils/log/asc_cpu_log.h"

namespace twinpu::ascend {
namespace {

using isa::Space;

struct Format {
  isa::Type type;
  const char* name;
  std::string (*text)(const void* element);
};

template <class T>
constexpr Format format_of(const char* name) {
  return {isa::type_of<T>(), name, [](const void* element) {
            const auto lanes =
                isa::splat<isa::Vec<isa::Stored<T>, 2>>(isa::load<isa::Stored<T>>(element));
            const isa::Computed<T> value = isa::widen<T>(lanes)[0];
            return std::to_string(value);
          }};
}

constexpr std::array kFormats = {
    format_of<int8_t>("int8"),
    format_of<uint8_t>("uint8"),
    format_of<int16_t>("int16"),
    format_of<uint16_t>("uint16"),
    format_of<int32_t>("int32"),
    format_of<uint32_t>("uint32"),
    format_of<int64_t>("int64"),
    format_of<uint64_t>("uint64"),
    format_of<isa::Half>("float16"),
    format_of<isa::Bfloat16>("bfloat16"),
    format_of<float>("float32"),
    format_of<isa::HiFloat8>("hifloat8"),
    format_of<isa::Fp8E4M3>("float8_e4m3fn"),
    format_of<isa::Fp8E5M2>("float8_e5m2"),
    format_of<isa::Fp8E8M0>("float8_e8m0"),
};

const Format& format_for(isa::Type type) {
  return *std::ranges::find(kFormats, type, &Format::type);
}

const char* position_of(Space space) {
  switch (space) {
    case Space::kGlobal:
      return "GM";
    case Space::kVector:
      return "UB";
    case Space::kMatrixCache:
      return "L1";
    case Space::kMatrixSum:
      return "L0C";
    case Space::kMatrixBias:
      return "BIAS";
    case Space::kMatrixScale:
      return "FIXBUF";
    default:
      return "REG";
  }
}

std::string element_of(const Dump& dump, std::uint64_t index) {
  if (index >= dump.count) return "-";
  const std::size_t bytes = size_of(dump.type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(dump.data) + (index * bytes), bytes);
  // That buffer keeps only the fields of a scale, or of a slope.
  if (dump.space == Space::kMatrixScale && bytes >= 4)
    bits &= bytes == 8 ? 0x7FE0FFFFE0FF : 0xFFFFE000;
  return format_for(dump.type).text(&bits);
}

void append_nested(const Dump& dump, std::span<const std::uint32_t> shape, std::uint64_t& next,
                   std::string& text) {
  text += '[';
  for (std::uint32_t i = 0; i < shape.front(); ++i) {
    if (i > 0) text += shape.size() > 1 ? ",\n" : dump.dimensions > 0 ? "," : ", ";
    if (shape.size() > 1) {
      append_nested(dump, shape.subspan(1), next, text);
    } else {
      text += element_of(dump, next++);
    }
  }
  text += ']';
}

}  // namespace

void print_dump(const Dump& dump) {
  const std::uint64_t bytes = bytes_of(dump.type, dump.count);
  if (const std::uint64_t most = configured().dump_bytes; bytes > most) {
    return twinpu_warn(isa::Kind::kCapacity,
                       "prints nothing, since it is given %lu bytes and the card keeps %lu\n"
                       "dump less, or set simd_printf_fifo_size_per_core in aclInit's file",
                       bytes, most);
  }
  std::string text = fmt::format(
      "DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n", dump.label,
      dump.address, format_for(dump.type).name, position_of(dump.space), dump.count);
  const std::span shape =
      dump.dimensions > 0 ? std::span(dump.shape, dump.dimensions) : std::span(&dump.count, 1);
  const double size = std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies<>());
  if (size > static_cast<double>(configured().dump_bytes))
    twinpu_fault("is given a shape of %.0f elements, which no dump can fill", size);
  if (size != dump.count) {
    text += fmt::format(
        "shape is [{}], dumpSize is {}, {}.\n", fmt::join(shape, ", "), dump.count,
        size > dump.count ? "data is not enough" : "dumpSize is greater than shapeSize");
  }
  std::uint64_t next = 0;
  append_nested(dump, shape, next, text);
  twinpu_printf("%s\n", text.c_str());
}

void print_blocks(const void* data, isa::Type type, uint32_t count) {
  const std::uint32_t each = 32 / size_of(type);
  for (std::uint32_t first = 0; first < count; first += each) {
    std::string line = fmt::format("{:04}:", first);
    for (std::uint32_t i = first; i < std::min(first + each, count); ++i)
      line += " " +
              element_of({.data = data, .type = type, .space = Space::kVector, .count = count}, i);
    twinpu_printf("%s\n", line.c_str());
  }
}

bool write_file(const char* name, const void* data, uint64_t bytes) {
  std::ofstream file(name, std::ios::binary);
  return file.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes))
      .flush()
      .good();
}

int64_t nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void write_log(int level, const char* file, int line, const char* function, const char* format,
               ...) {
  constexpr std::array kLevels = {"DEBUG", "INFO", "WARNING", "ERROR"};
  static const std::string least = environment("ASCEND_GLOBAL_LOG_LEVEL").value_or("3");
  if (std::to_string(level) < least) return;
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  fmt::print(stderr, "[{}] {}:{} {}: ", kLevels.at(level), file, line, function);
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}

}  // namespace twinpu::ascend
