set -e
git clone --depth 1 --branch v5 https://github.com/jackyzha0/quartz.git .quartz-engine
cp quartz.config*.yaml .quartz-engine
if [ -f quartz.lock.json ]; then cp quartz.lock.json .quartz-engine; fi
cd .quartz-engine
npm ci
node quartz/bootstrap-cli.mjs "{{plugins}}"
node quartz/bootstrap-cli.mjs build -d ../"{{notes}}" -o ../public
