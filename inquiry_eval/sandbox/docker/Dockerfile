FROM python:3.12-slim
RUN pip install --no-cache-dir numpy==2.4.6 scipy==1.17.1 sympy==1.14.0
ENV PYTHONHASHSEED=0
USER nobody
WORKDIR /tmp
