FROM python:3.14-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[team]" \
    && rm -r /source \
    && useradd --create-home matchwell \
    && install --directory --owner matchwell --mode 700 /data

USER matchwell
# Kernels are compiled for the processor that runs them, so they are kept with the data, not in the image.
ENV MATCHWELL_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels
ENV MATCHWELL_URL=http://localhost:8000
VOLUME /data
EXPOSE 8000
CMD ["matchwell", "serve", "--host", "0.0.0.0"]
