#include "backends/opencl/device_fft.hpp"

#include <cassert>

#include "backends/opencl/pieces.hpp"
#include "phasor/engine.hpp"

namespace phasor::opencl {

template <class Sample>
DeviceFft<Sample>::DeviceFft(Session& session, LinePlans<Real>& cache, const Planes& planes)
    : session_(session), height_(planes.height), width_(planes.width), bins_(bins_per_row<Sample>(width_)) {
  const DeviceTraits& traits = session.traits();
  if (std::is_same_v<Real, double> && !traits.has_double)
    throw Error(ErrorKind::backend, codes::beyond_backend, "this OpenCL device has no double precision");
  std::size_t length = width_;
  if (std::is_same_v<Sample, Real> && width_ % 2 == 0) {
    length = width_ / 2;
    bin_format_ = Format::split_spectrum;
  } else if (std::is_same_v<Sample, Real>) {
    sample_format_ = Format::real_samples;
    bin_format_ = Format::half_spectrum;
  }
  row_bytes_ = std::max(bins_, LinePlan<Real>::working_length(traits, length, true)) * sizeof(Bin);
  column_bytes_ = LinePlan<Real>::working_length(traits, height_, false) * sizeof(Bin);
  require_buffer(traits, std::max(row_bytes_, column_bytes_));
  const auto plan = [&](std::size_t n, bool whole_rows) {
    return cache.get(2 * n + (whole_rows ? 1 : 0),
                     [&] { return std::make_shared<LinePlan<Real>>(session, n, whole_rows); });
  };
  across_ = plan(length, true);
  if (height_ > 1) down_ = plan(height_, false);
}

template <class Sample>
void DeviceFft<Sample>::forward(Workspace& workspace, std::size_t count, cl_mem samples, cl_mem bins) const {
  across_->run(workspace, {samples, sample_format_}, {bins, bin_format_}, {count * height_, 1}, {});
  if (down_) down_->run(workspace, {bins}, {bins}, {count, bins_}, {});
}

template <class Sample>
void DeviceFft<Sample>::inverse(Workspace& workspace, std::size_t count, cl_mem bins, Real scale,
                                cl_mem samples) const {
  if (down_) {
    cl_mem spectrum = workspace.scratch(Scratch::spectrum, count * height_ * bins_ * sizeof(Bin));
    down_->run(workspace, {std::exchange(bins, spectrum)}, {spectrum}, {count, bins_},
               {-1, std::exchange(scale, 1)});
  }
  across_->run(workspace, {bins, bin_format_}, {samples, sample_format_}, {count * height_, 1}, {-1, scale});
}

template <class Sample>
void DeviceFft<Sample>::forward(std::size_t count, const RowSource<Sample>& rows, Bin* bins) const {
  if (plane_fits()) {
    for_pieces(session_, count, plane_bytes(),
               [&](Workspace& workspace, std::size_t first, std::size_t planes) {
                 cl_mem in = workspace.send(rows, first * height_, planes * height_, width_);
                 forward(workspace, planes, in,
                         workspace.receive(bins + first * height_ * bins_, planes * height_ * bins_));
               });
    return;
  }
  for_pieces(session_, count * height_, row_bytes_,
             [&](Workspace& workspace, std::size_t first, std::size_t band) {
               cl_mem in = workspace.send(rows, first, band, width_);
               cl_mem out = workspace.receive(bins + first * bins_, band * bins_);
               across_->run(workspace, {in, sample_format_}, {out, bin_format_}, {band, 1}, {});
             });
  columns_in_strips(count, bins, bins, {});
}

template <class Sample>
void DeviceFft<Sample>::inverse(std::size_t count, const Bin* bins, Real scale, Sample* samples) const {
  const std::size_t plane_bins = height_ * bins_;
  const std::size_t plane_samples = height_ * width_;
  if (plane_fits()) {
    for_pieces(session_, count, plane_bytes(),
               [&](Workspace& workspace, std::size_t first, std::size_t planes) {
                 cl_mem in = workspace.send(bins + first * plane_bins, planes * plane_bins * sizeof(Bin));
                 inverse(workspace, planes, in, scale,
                         workspace.receive(samples + first * plane_samples, planes * plane_samples));
               });
    return;
  }
  Array<Bin> halfway({height_, bins_});
  for (std::size_t plane = 0; plane < count; ++plane) {
    columns_in_strips(1, bins + plane * plane_bins, halfway.data(), {-1, scale});
    for_pieces(session_, height_, row_bytes_, [&](Workspace& workspace, std::size_t first, std::size_t band) {
      cl_mem in = workspace.send(halfway.row(first), band * bins_ * sizeof(Bin));
      cl_mem out = workspace.receive(samples + plane * plane_samples + first * width_, band * width_);
      across_->run(workspace, {in, bin_format_}, {out, sample_format_}, {band, 1}, {-1, 1});
    });
  }
}

template <class Sample>
void DeviceFft<Sample>::columns_in_strips(std::size_t count, const Bin* in, Bin* out,
                                          Direction<Real> direction) const {
  assert(down_);
  for (std::size_t corner = 0; corner < count * height_ * bins_; corner += height_ * bins_) {
    for_pieces(
        session_, bins_, column_bytes_, [&](Workspace& workspace, std::size_t left, std::size_t columns) {
          cl_mem strip = workspace.send(RowSource<Bin>{in + corner + left, bins_}, 0, height_, columns);
          down_->run(workspace, {strip}, {workspace.receive(out + corner + left, height_, columns, bins_)},
                     {1, columns}, direction);
        });
  }
}

template class DeviceFft<float>;
template class DeviceFft<double>;
template class DeviceFft<std::complex<float>>;
template class DeviceFft<std::complex<double>>;

}  // namespace phasor::opencl
