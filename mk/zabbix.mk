# The Zabbix templates in a real Zabbix. Its database takes too long to load for `make test`.

INSTALL_zabbix += $(INSTALL_test) fonts-dejavu-core libcurl3-gnutls libevent-2.1-7 libldap-2.5-0 \
	libodbc2 libopenipmi0 libssh2-1 libxml2 mariadb-client-core mariadb-server-core php-bcmath \
	php-cli php-gd php-mbstring php-mysql php-xml python3-yaml
UNPACK_zabbix += $(UNPACK_test) zabbix-frontend-php zabbix-server-mysql
NEVER_INSTALL += apache2 mariadb-server zabbix-server-mysql

.PHONY: test-zabbix

## test-zabbix: the Zabbix templates in a real Zabbix; not part of test
test-zabbix: lab tools-zabbix
	$(PYTEST) tests/zabbix $(PYTEST_ARGS)
