version: 1
name: test-only
engine: fa-sortition
genesis: "0x799038bf3235babad721d6a901592ddd83932d764cbd218e86d3b4af3d254464"
settings:
  startMs: 1798910387873
  slotMs: 100
  epochSlots: 80
  activeSlotCoefficient: 1/20
  settlementWeight: 10
  slotsPerDraw: 10
  selfDeclaredStake: true
  quorum: 24/25
  adversary: 1/100
  failureProbability: 1/10
  committeeSize: 2
  roundSlots: 40
  minBlockAgeSlots: 10
  boostWeight: 5
  expiryRounds: 1
  ignoranceRounds: 4
  cooldownRounds: 6
  pools:
    - poolKey: b616484b46acd3d4583e65722f2819ee86c679503e78656c529d0abfc6f59b04fae49082feddcfd033803d746ba7bf3a0aa0b6298cbd799ac922cac69a99e457ea3e3880abcac3522e703eaca054f4277cbd197904d7e5f099a3dd4f53f2f99a
      stake: "70"
      votingKey:
        publicKey: a4538dfe61d71575ab4e8519705e11713539db4e10d921a11a97042434babecbd27600739c7b4449cdb4602eddb0c34e11fd539526da43b299f897b1c04083f2e4b91b68f8064074101e5a0fbf580cc823a3c69a595768bfe8a2db7391ca507c
        proof: b5511034aad5cbfd2e21ce3ff043592c918598005a756a2f4233157af35f69d7440539f04f8a8c30e17cce28f0afbd86
    - poolKey: b6150cb197d5760334be3df58016e3995151f91e5d561335bcb6484d6357a12a2e38efd2c7f2cfe9fa7dbdba2f66c232122cc1b2bf6951162ff0f927f261117fe5077c21c64fb73f3340767074bd60d924fc337905a01b424f6108d85e8cece4
      stake: "15"
      votingKey:
        publicKey: 8ea792797b1893cd48df74b0f8cb6a8b2ce57edbd62f467aaf4718119c8d00f0d75a1699ee8006831f5ba4bb5982269911ea772f130ab323e5810ed48a43c3ea1f920eb1ca0e00de9165fd557e353103b4f74aac799b9e969bf1c2c7b224b157
        proof: 9501ffa2b52bd289c5245233818e85c5a0240fbae9167b402df04ce58015bf6c5a512313f415abcd80ee87e29d6a649b
    - poolKey: 89db276f7aef2a4efc7940c3ca07015b7e0b021a9280ab17f4cc16996b4d51bd4a12f8098be31e28d7f09ec0d7db9d6a10b64328f6ba34caf3780b98d9e2a45de595631e215458abebf7c833373e4a2a98e9a497b687e2eb788f4065f1bbd558
      stake: "15"
      votingKey:
        publicKey: 943a716a9a714f858e9a86463979625a4570cd669950323b7e6efbc7c1f27a089c1cd79ccf6ecd73b0e63204d23b0e5f07215d35f425eb7d2ce96ee1b2aa815d18ab0160e9195db2e301d38c40d29ce262815b458db49e38c03ea1e9c424d784
        proof: 90349b04ca8a621e074251876447d030ab3c5b5867a5635c3512255c0c00f0c6a0d8231d0079c47ad3e67911ca9316e5
peers:
  - id: 12D3KooWGJUH1VS958zenymPboFV5VbCqqdZtydbV6c7g9E3WbDe
    host: 127.0.0.1
    port: 17330
    rpcPort: 17331
  - id: 12D3KooWPfXTXzLTNZCY7B9v7SdmC5JFDGkBSX7zfiy2mMFXrrMH
    host: 127.0.0.1
    port: 17332
    rpcPort: 17333
  - id: 12D3KooWEHmqcQgc3Z5f7i2Z3jVZtWCoQkBpJptXrrWBtyjjcdbR
    host: 127.0.0.1
    port: 17334
    rpcPort: 17335
