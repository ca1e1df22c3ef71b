FROM python:3.11-slim

ARG APP=/opt/moodbayes
ARG DATA=/data
ARG UID=10001

COPY . $APP/source
RUN python3 -m venv $APP/venv && $APP/venv/bin/pip install --no-cache-dir "$APP/source[postgres]" && rm -r $APP/source
RUN install -d -o $UID -m 700 $DATA

ENV PATH=$APP/venv/bin:$PATH
ENV HOME=$DATA
ENV MOODBAYES_DATABASE_SCRATCH=$DATA
ENV MOODBAYES_WEBHOOK_LISTEN=0.0.0.0
ENV MOODBAYES_MONITORING_PORT=9090

USER $UID:$UID
WORKDIR $DATA
VOLUME $DATA

# http.client, since urllib would send the check through the bot's proxy.
HEALTHCHECK --start-period=60s CMD python -c "import http.client, os; link = http.client.HTTPConnection('127.0.0.1', int(os.environ['MOODBAYES_MONITORING_PORT'])); link.request('GET', '/health'); raise SystemExit(link.getresponse().status != 200)"
ENTRYPOINT ["moodbayes"]
CMD ["run"]
