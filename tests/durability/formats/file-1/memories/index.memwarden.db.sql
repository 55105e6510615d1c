-- A folder's search index, as its release wrote it. Never edit or regenerate it.
PRAGMA application_id = 1297574264;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE content_blocks (
	id INTEGER NOT NULL, 
	partition TEXT NOT NULL, 
	is_sealed BOOLEAN NOT NULL, 
	records INTEGER NOT NULL, 
	total_length BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "content_blocks" VALUES(1,'3b5a6e45c6b48d8ff82a39399a5b8afd',0,4,15);
CREATE TABLE content_postings (
	block_id BIGINT NOT NULL, 
	term TEXT NOT NULL, 
	entries TEXT NOT NULL, 
	PRIMARY KEY (block_id, term)
)
 WITHOUT ROWID

;
CREATE TABLE content_records (
	id INTEGER NOT NULL, 
	partition TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	block_id BIGINT NOT NULL, 
	memory_id TEXT NOT NULL, 
	length INTEGER NOT NULL, 
	sequence TEXT NOT NULL, 
	counts TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "content_records" VALUES(1,'3b5a6e45c6b48d8ff82a39399a5b8afd','01a2ae80c50ae9bff717d02ac7ae32bc',1,'boss',6,' ana manag bo | ana | manag | bo ','{"ana":2,"manag":2,"bo":2}','');
INSERT INTO "content_records" VALUES(2,'3b5a6e45c6b48d8ff82a39399a5b8afd','01a2ae80c50a2e3c46fc85e6dce5c3d1',1,'job',3,' bo employ is initech ','{"bo":1,"employ":1,"initech":1}','');
INSERT INTO "content_records" VALUES(3,'3b5a6e45c6b48d8ff82a39399a5b8afd','01a2ae80c50bc7ddf03f149c31fe53f3',1,'long',3,' cy studi zymurgi ','{"cy":1,"studi":1,"zymurgi":1}','');
INSERT INTO "content_records" VALUES(4,'3b5a6e45c6b48d8ff82a39399a5b8afd','01a2ae80c5375a7bb5743f7da4bca4b2',1,'tea',3,' ana like tea ','{"ana":1,"like":1,"tea":1}','');
CREATE INDEX content_blocks_by_partition ON content_blocks (partition, is_sealed);
CREATE UNIQUE INDEX content_records_by_key ON content_records (partition, "key");
CREATE INDEX content_records_by_block ON content_records (block_id);
COMMIT;
